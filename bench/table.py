"""Markdown tables, printed a row at a time so that a long run shows its progress."""


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_heading(*titles: str) -> None:
    print_row(*titles)
    print("|" + "---|" * len(titles))
