"""The command that installs an extra. No index has ucwm, so it names the place that this copy came from."""

import json
import os
import shlex


def install_line(extra: str = "") -> str:
    from importlib import metadata
    from urllib.parse import urlsplit
    from urllib.request import url2pathname

    extras = f"[{extra}]" if extra else ""
    copies = (each.read_text("direct_url.json") for each in metadata.distributions(name="ucwm"))
    origin = json.loads(next(filter(None, copies), "{}"))  # As PEP 610 has installers record it.
    url = urlsplit(origin.get("url", ""))
    if vcs := origin.get("vcs_info"):
        target = f"ucwm{extras} @ {vcs['vcs']}+{origin['url']}@{vcs['commit_id']}"
    elif url.scheme not in ("", "file"):
        target = f"ucwm{extras} @ {origin['url']}"
    elif os.path.exists(path := url2pathname(url.path)):
        target = path + extras
    else:
        return f'pip install ".{extras}"  # in a checkout of ucwm'
    editable = "--editable " if origin.get("dir_info", {}).get("editable") else ""
    quoted = f'"{target}"' if os.name == "nt" else shlex.quote(target)
    return f"pip install {editable}{quoted}"
