"""Run every example in README.md and docs/, each page in a folder and a namespace of its own.

```pycon holds doctests, ```python is executed, and ```python title="name.py" is saved under that name.
```console holds commands after `$ ` with their output, in which `...` stands for anything left out.
"""

import doctest
import re
import shlex
import sys
import textwrap
from pathlib import Path
from types import ModuleType

import pytest
from command_line import zermelo

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^( *)```(\w*)([^\n]*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


def run_command(line):
    """The output of `zermelo ...`, with input from printf or output to a file, or of `cat` or `head -n`."""
    words, stdin = shlex.split(line, comments=True), ""
    if words[0] == "cat":
        return Path(words[1]).read_text(encoding="utf-8-sig")
    if words[:2] == ["head", "-n"]:
        return "".join(Path(words[3]).read_text(encoding="utf-8-sig").splitlines(keepends=True)[: int(words[2])])
    if words[0] == "printf" and words[2] == "|":
        words, stdin = words[3:], words[1].replace("\\n", "\n")
    assert words[0] == "zermelo", f"The tests cannot run: {line}"
    saved = words[-2:-1] == [">"]
    status, out, err = zermelo("", *words[1 : -2 if saved else None], stdin=stdin)
    assert bool(status) == ("Error: " in err), f"$ {line}\nexit status {status}\n{err}"
    assert "Note: " not in out, f"$ {line}\n{out}"
    if saved:
        Path(words[-1]).write_text(out, encoding="utf-8")
    return err if saved else out + err


def console_faults(text):
    for line, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
        printed = run_command(line)
        if not doctest.OutputChecker().check_output(shown.strip(), printed.strip(), FLAGS):
            yield f"$ {line}\nThe page shows:\n{shown}\nThe command prints:\n{printed}"


def doctest_faults(text, namespace, page, line):
    test = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), line)
    test.globs, faults = namespace, []
    assert test.examples, f"{page.name}, line {line}: a pycon block without >>>"
    doctest.DocTestRunner(optionflags=FLAGS, verbose=False).run(test, out=faults.append, clear_globs=False)
    return faults


@every_page
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")
    module = ModuleType("__main__")
    text, faults = page.read_text(encoding="utf-8"), []
    for block in BLOCK.finditer(text):
        language, body, line = block[2], textwrap.dedent(block[4]), text.count("\n", 0, block.start()) + 1
        if title := re.search(r'title="(.+)"', block[3]):
            Path(title[1]).write_text(body, encoding="utf-8")
            monkeypatch.delitem(sys.modules, Path(title[1]).stem, raising=False)
            sys.path_importer_cache.pop(str(tmp_path), None)
        elif language == "python":
            script = tmp_path / f"line_{line}.py"  # on disk, so that the rules' source can be read
            script.write_text(body, encoding="utf-8")
            exec(compile(body, script, "exec"), vars(module))
        elif language == "pycon":
            faults += doctest_faults(body, vars(module), page, line)
        elif language == "console":
            faults += console_faults(body)
    if faults:
        pytest.fail("\n".join(faults), pytrace=False)


@every_page
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text(encoding="utf-8")))
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        linked = page.parent / target if target else page
        assert linked.exists(), f"{page.name} links to {target}"
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


@every_page
def test_commands_quote_what_a_shell_would_expand(page):
    commands = re.findall(r"(?:^\$ |^|`)(zermelo [^`\n]*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    assert [each for each in commands if "?" in re.sub(r'"[^"]*"', "", each)] == []
