from hypothesis import given, settings
from hypothesis import strategies as st

from exactrl.linear import components

graphs = st.integers(1, 9).flatmap(
    lambda n: st.lists(st.lists(st.integers(0, n - 1), max_size=3), min_size=n, max_size=n)
)


def reachable(graph, start):
    reached = {start}
    for _ in graph:
        reached |= {j for i in reached for j in graph[i]}
    return reached


@settings(derandomize=True, deadline=None, max_examples=200)
@given(graphs)
def test_components_are_the_classes_of_mutual_reachability_with_successors_first(graph):
    reach = [reachable(graph, i) for i in range(len(graph))]
    found = components(graph)

    assert sorted(i for members in found for i in members) == list(range(len(graph)))
    listed = set()
    for members in found:
        listed.update(members)
        for i in members:
            assert set(members) == {j for j in reach[i] if i in reach[j]}
            assert reach[i] <= listed


def test_the_empty_graph_has_no_components():
    assert components([]) == []


def test_a_cycle_may_be_longer_than_the_recursion_limit():
    size = 100_000
    [members] = components([[(i + 1) % size] for i in range(size)])

    assert sorted(members) == list(range(size))
