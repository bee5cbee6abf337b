"""Prints docs/settings.md: `python -m appliance.settings.file.reference_page`."""

from appliance.settings.file.documents import MAX_LINES
from appliance.settings.file.entries import MAX_ACTIONS, MAX_PRESETS
from appliance.settings.file.keys import KEYS, SECTIONS
from appliance.settings.file.names import LONGEST_NAME
from appliance.settings.file.presets import BUILT_IN
from appliance.settings.file.values import LONGEST_LIST, LONGEST_TEXT, as_toml

OPENING = f"""\
# Settings

<!-- Generated: uv run python -m appliance.settings.file.reference_page > docs/settings.md -->

The settings file is `/etc/theremin/config.toml` on the box, and `~/.config/theremin/config.toml`
elsewhere. `--config FILE` is read instead of it. The file wins over the defaults, a preset over the
file, and `--set section.key=value` over all of them. [Over SSH](ssh.md) has the commands that edit
the file.

```toml
[tuning]
lowest = "C3"

[sound]
ceiling_db = -18

[presets.low]
tuning.lowest = "C2"
tuning.highest = 261.6
```

```sh
theremin play --config mine.toml --preset low --set camera.mirror=false
```

## The file

| Subject | Rule |
|---|---|
| Format | TOML in UTF-8, with or without a byte-order mark, with any line endings |
| Letter case | Free in sections, keys, choices, notes and the names of presets |
| Notes | `A3`, `Bb2`, `f#4`, or hertz as `220` or `"220 Hz"` |
| Also understood | A value without quotes or in curly ones; `True`, `yes`, `on` and their \
opposites; a number with its unit; a list as `0, 2, 4`; a section that comes twice |
| Refused, with its line | An unknown key or section, a key that is set twice, a value out of \
range, a pair that contradict each other, and a comma that may be a decimal point, as in \
`0 2 3,5 7`. In a TOML array a comma always parts two numbers |
| A table of names | Its entries are added to those of the layer below, and replace those of the \
same name |
| Relative paths | Unless a key says otherwise, from the file's folder in the usual file. \
From the current folder in `--set` \
and in a `--config` file, except that a Scala file is looked for beside the file that names it |
| Limits | 1 MB, {MAX_LINES} lines, {MAX_PRESETS} presets besides the built-in ones, and \
{MAX_ACTIONS} actions. A text has up to {LONGEST_TEXT} characters, a name {LONGEST_NAME}, \
and a list {LONGEST_LIST} numbers |

## Levels

`sound.ceiling_db` and `tuning.preview_db` rise only to a number that the file states. To return
one that has played to its default, write the default or use `theremin config reset`: a line that is
merely missing [is refused](live.md#settings-while-it-plays).

## Presets

A `[presets.NAME]` table holds `section.key = value` lines. It may not change a device: of
`camera`, `vision`, `panel`, `midi_in`, `remote` and `sound` it may set only `camera.mirror`,
`vision.network_hz` and `sound.ceiling_db`. `default` is the settings without a preset. A table with
the name of a built-in preset replaces it whole.

A built-in preset that contradicts the file is left out, and `theremin config check` says why. So is
any preset that contradicts a `--set`, except that the one asked for is refused. Where a `--set`
fits the `--preset` but not `default`, `default` plays as that preset.

| Built-in preset | Sets |
|---|---|"""


def page() -> str:
    lines = [OPENING]
    for name, values in BUILT_IN.items():
        changes = ", ".join(f"`{key} = {as_toml(value)}`" for key, value in values.items())
        lines.append(f"| `{name}` | {changes} |")
    for section, struct in SECTIONS.items():
        lines += ["", f"## {section}", "", " ".join(str(struct.__doc__).split()), ""]
        lines += ["| Key | Default | Allowed | Meaning |", "|---|---|---|---|"]
        for key in KEYS.values():
            if key.section == section:
                cells = f"`{key.name}`", f"`{as_toml(key.default)}`", key.allowed
                row = (str(cell).replace("|", "\\|") for cell in (*cells, key.meta.description))
                lines.append(f"| {' | '.join(row)} |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    print(page(), end="")
