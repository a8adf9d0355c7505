from grader import Assignment


def statuses(desk, cases):
    """Marks each (fields of a number question, typed answer) through a bank."""
    questions = [f"- {{id: q{n}, type: number, prompt: P, {fields}}}" for n, (fields, _) in enumerate(cases)]
    bank = desk.write("bank.yaml", "\n".join(["questions:", *questions]))
    marks = Assignment(bank).mark({f"q{n}": typed for n, (_, typed) in enumerate(cases)}).marks
    return [mark.status for mark in marks.values()]
