// A link into a closed round opens it.
function reveal() {
  const target = document.getElementById(location.hash.slice(1));
  const round = target?.closest("details");
  if (round) {
    round.open = true;
    target.scrollIntoView();
  }
}
addEventListener("hashchange", reveal);
addEventListener("click", (event) => event.target.closest("a")?.hash === location.hash && reveal());
reveal();
