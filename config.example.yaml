# Copy this to config.yaml. Every key is shown with its default, so as it stands it runs the embedded models.
# To use a vendor, name llm.poet.model and put the key in .env. See docs/configuration.md.

run:
  cipai: 鹧鸪天              # no default; --cipai overrides it
  title: 雪夜访友            # no default; --title overrides it
  k: 3                      # drafts a round, 1 to 32
  rounds: null              # exactly this many rounds; null stops by `convergence`
  seed: null                # null draws one
  judge_mode: relative      # relative | absolute
  score_from: scores        # scores | rank
  allusion_weight: 0.1
  rhyme_weight: 0.2
  rhyme_book: cilin         # cilin | pingshui | xinyun | tongyun

providers:
  default:                  # with no key or address named: CHATANY_*, else OPENAI_*, from .env
    provider: openai        # any OpenAI-compatible API
    api_key_env: null       # the variable that holds the key
    base_url_env: null      # the variable that holds the address
    api_key: null           # or the key itself; .env is the safer place
    base_url: null          # or the address itself, such as https://api.deepseek.com/v1
    timeout: 180            # seconds for one call, its retries included
    max_retries: 3
    max_in_flight: null     # calls at once; null sets no limit

llm:
  poet:
    provider_ref: null      # a name under `providers`; not needed when there is only one
    model: null             # such as deepseek-v3.2; null or `embedded` is the embedded poet
    temperature: null       # null leaves it to the vendor
    max_tokens: null
    extra_body: {}          # further request fields, such as {top_p: 0.9}
    price: null             # {input: 0.28, output: 0.42}, US dollars for a million tokens
  # These take the same keys. One with no model uses the poet's.
  judge: {}
  memory: {}
  intention: {}
  reviser: {}
  judges: []                # a panel in place of `judge`: [{model: gpt-5.1}, {model: kimi-k2}]

prompts:
  profile: v2               # v1 | v2
  dir: null                 # a folder whose files replace the shipped prompts
  intention:
    enabled: true
    seed: ""                # your own wish for the poem
    max_chars: 600

last_round_poem:
  enabled: false            # show the poet its last poem and how its form was scored

rhyme_memory:
  enabled: false            # start the memory with the tune's rules of rhyme

memory_settings:
  max_inspirations: 20
  max_revision_checks: 20
  max_avoid_patterns: 20
  max_rhyme_lessons: 20
  max_good_phrases: 10
  max_bad_cases: 10
  prompt_allusion_items: 8
  prompt_allusion_forms_per_item: 2
  frozen: false             # true never patches the memory: the control in an experiment

kg:
  enabled: true
  top_k: 8
  files: []                 # your own allusions

repair:
  enabled: true
  model_tries: 2

convergence:
  target_score: 8.0
  plateau_epsilon: 0.1
  max_rounds: 5
  weights: {}               # informativeness, aesthetic, structure, tonal, rhyme; each is 1 unless named
  max_tokens: null
  max_cost: null            # US dollars

judge_cache:
  enabled: false
  path: null                # null is judges.sqlite in your cache folder
