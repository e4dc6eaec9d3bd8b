"""A config's two halves. A run's settings travel with its state; this machine's never do."""

from .base import Json

MACHINE_SECTIONS = ("providers", "judge_cache")
MACHINE_KEYS = {"prompts": "dir", "kg": "files"}


def machine_part(config: Json) -> Json:
    """Whatever names a key, an address or a file."""
    part = {name: config[name] for name in MACHINE_SECTIONS if name in config}
    for name, key in MACHINE_KEYS.items():
        if isinstance(config.get(name), dict) and key in config[name]:
            part[name] = {key: config[name][key]}
    return part


def run_part(config: Json) -> Json:
    part = {name: section for name, section in config.items() if name not in MACHINE_SECTIONS}
    for name, machine_key in MACHINE_KEYS.items():
        if isinstance(part.get(name), dict):
            part[name] = {key: value for key, value in part[name].items() if key != machine_key}
    return part
