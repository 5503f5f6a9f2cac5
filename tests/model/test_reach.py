"""The walk over all that rules can reach."""

from zermelo.model.reading import known
from zermelo.model.reading.reach import Reach


def test_the_items_of_a_list_are_walked_only_if_code_can_get_them():
    entry = ["an entry"]
    log = [entry]

    def writes():
        log.append(1)

    def reads():
        return log[0]

    def reads_through_the_method():
        method = log.append
        return method.__self__[0]

    def reaches_entry(*functions):
        return id(entry) in Reach([("", each) for each in functions], globals()).found

    assert not reaches_entry(writes)
    assert reaches_entry(writes, reads)
    assert reaches_entry(reads, writes)
    assert reaches_entry(reads_through_the_method)
    assert reaches_entry(writes, iter(log))


def test_a_class_whose_module_is_no_text_is_unknown():
    odd = type("Odd", (), {"__module__": property(lambda self: "builtins")})
    assert not known.is_self_contained(odd())
