"""Write a zip archive with a store, and the answers that it gave, for each game in tests/helpers/released_games.py.

Run this on the code of a release, checked out in RELEASE, and commit the archive beside the earlier ones:

    PYTHONPATH=RELEASE/src:RELEASE/tests/helpers:tests/helpers python tests/store/released/write.py \
        tests/store/released/VERSION.zip
"""

import json
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from insides import methods_of
from merging import is_merged, merged
from released_games import answers, cases
from staged_games import staged

from zermelo import solve


def write(case, store):
    if case.method == "stages":
        solution = staged(case.game, store=store, **case.options)
        assert "STAGES" in methods_of(solution)
    elif case.method == "points":
        solution = merged(case.game, **case.options)
        assert is_merged(solution)
        solution.save(store)
    else:
        solution = solve(case.game, store=store, **case.options)
    return answers(solution)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        recorded = {name: write(case, Path(folder, name)) for name, case in cases().items()}
        Path(folder, "answers.json").write_text(json.dumps(recorded))
        shutil.make_archive(sys.argv[1].removesuffix(".zip"), "zip", folder)
