"""`theremin gestures`, with a few gestures and with many."""

from tools.bench.commands.inputs import Inputs
from tools.bench.commands.timing import row

FEW, MANY = 3, 100


def commands(inputs: Inputs) -> None:
    small, large = (
        inputs.pictures(count, size, True) for count, size in ((1000, "480p"), (1, "4K"))
    )

    def run(count: int, case: str, *arguments: object) -> None:
        case = ", ".join(filter(None, (f"{count} gestures", case)))
        row(case, "gestures", *map(str, arguments), "--store", f"{count}.json")

    for count in (FEW, MANY):
        run(count, "", "import", inputs.gestures(count))
        run(count, "", "list")
        run(count, "", "export", "out.json")
        run(count, "1 picture, 480p", "recognise", small[0])
        run(count, "20 s, 480p", "spell", inputs.video("20 s, 480p", one_hand=True))
        run(count, "1 picture, 480p", "teach", "new", small[0])
        run(count, "", "forget", "new")
    run(MANY, "1 picture, 4K", "recognise", *large)
    run(MANY, "1,000 pictures, 480p", "recognise", *small)
    run(MANY, "2 min, 480p", "spell", inputs.video("2 min, 480p", one_hand=True))
    for name in ("2 s, 240p", "2 s, 4K"):
        run(MANY, name, "teach", "new", inputs.video(name, one_hand=True))
    run(MANY, "1,000 pictures, 480p", "teach", "new", *small)
