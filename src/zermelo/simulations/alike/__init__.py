"""Count what the rules cannot tell apart: labels, such as birthdays, and the items of a list that are treated alike.

A *label* is a value that the rules only compare for equality, hash, or use as an index. Labels that may meet form a
*sort*, and the labels of a sort that no constant or weight tells apart form a *block*. Renaming the labels of a block
in every live variable at once changes nothing that the rules can see. A variable that holds labels is a *holder*.

1. `lowering.py` writes the rules as one function, in which each draw is a statement of its own. It takes
   the forms of picks.py and shuffles.py for picking the best item and for dealing out a shuffled list.
2. `flow.py` finds the sorts and the holders, by classes that each extend the one before: reader.py, expressions.py,
   methods.py, calls.py, statements.py, loops.py and flow.py. They list the uses that are safe; any other spoils a sort.
3. `rewriting.py` puts a call of `packing.py` before each draw of a label. It renames the labels in order, and the draw
   then has one outcome for each class of labels that the holders do not tell apart.
4. `counted.py` makes a game of the result, if that pays.
"""
