from itertools import combinations

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from tracker.web.drawings.layout import BOX_HEIGHT, BOX_WIDTH, lay_out

NODES = 14
nodes = st.integers(0, NODES - 1)


@pytest.mark.once
@given(st.lists(st.tuples(nodes, nodes).filter(lambda edge: edge[0] != edge[1]), max_size=25))
@example(
    [(3, 12), (4, 3), (3, 8), (12, 2), (1, 8), (0, 7), (2, 3), (1, 12), (11, 0), (4, 2), (1, 2)]
)
def test_any_graph_is_drawn_whole_with_no_box_on_another(edges):
    layout = lay_out(NODES, edges)
    assert set(layout.corners) == set(range(NODES))
    assert all(layout.paths[edge] for edge in edges)
    for (x1, y1), (x2, y2) in combinations(layout.corners.values(), 2):
        assert abs(x1 - x2) >= BOX_WIDTH or abs(y1 - y2) >= BOX_HEIGHT
