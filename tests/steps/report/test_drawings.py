"""The report's SVG, read back as times and trees."""

import re

import numpy as np
import pytest
from scipy.cluster import hierarchy

from sail import intervals
from sail.clustering.hierarchy import MergeTree, Partitions
from sail.steps.report.timeline import WIDTH, shared_lane, stroke
from sail.steps.report.tree import MOST_LEAVES, TreeDrawing, nested


def steps(drawn):
    return np.cumsum(np.array(re.findall(r"m(\d+) 0h(\d+)", drawn.path), int)).reshape(-1, 2).tolist()


def test_a_stroke_lies_where_its_times_do():
    drawn = stroke(intervals.union([(1, 2), (5, 5.5), (9, 99)]), 10, "red", "")
    assert (np.array(steps(drawn)) / WIDTH * 10).tolist() == [[1, 2], [5, 5.5], [9, 10]]
    assert stroke(intervals.union([]), 10, "red", "").path == ""


def test_a_long_recordings_lane_is_small_and_shows_the_right_amount():
    starts = np.random.default_rng(0).uniform(0, 36_000, 50_000)
    times = intervals.union(np.column_stack([starts, starts + 0.2]))
    drawn = stroke(times, 36_000, "red", "")
    assert len(drawn.path) < 4 * WIDTH
    assert np.diff(steps(drawn)).sum() / WIDTH == pytest.approx(intervals.total(times) / 36_000, rel=0.05)


def test_two_who_talk_at_once_share_the_lane():
    lane = shared_lane([(intervals.union([(0, 30)]), "a", ""), (intervals.union([(20, 50)]), "b", "")], WIDTH)
    drawn = [(each.colour, each.height, steps(each)) for each in lane if each.path]
    assert drawn == [("a", 1, [[0, 30]]), ("b", 1, [[30, 50]]), ("b", 0.5, [[20, 30]])]


def linked(count):
    """SciPy's linkage of random points, and the same as a merge tree."""
    linkage = hierarchy.linkage(np.random.default_rng(count).random((count, 2)), "average")
    lowest, merges = list(range(count)), []
    for first, second in linkage[:, :2].astype(int):
        merges.append(sorted((lowest[first], lowest[second])))
        lowest.append(merges[-1][0])
    return linkage, MergeTree(np.array(merges)[::-1], linkage[::-1, 2])


def drawing(levels, segments, count, threshold=0.3):
    return TreeDrawing(
        levels, np.ones(segments, int), count, threshold, lambda members: ("red", members.tolist())
    )


def test_the_branches_are_the_clusters_of_the_linkage():
    linkage, tree = linked(20)
    expected = [sorted(node.pre_order()) for node in hierarchy.to_tree(linkage, rd=True)[1]]
    assert sorted(branch.title for branch in drawing(tree, 20, 4).branches) == sorted(expected)


@pytest.mark.parametrize("count", [1, 4, 20])
def test_the_stop_crosses_one_branch_for_each_speaker(count):
    drawn = drawing(linked(20)[1], 20, count)
    reaches = [map(float, re.match(r"M(\S+) \S+?H([\d.]+)", each.path).groups()) for each in drawn.branches]
    assert sum(start < drawn.stop < end for start, end in reaches) == count
    assert [merge.is_made for merge in drawn.merges] == [merge.x < drawn.stop for merge in drawn.merges]
    assert all((merge.y < drawn.threshold) == (merge.score > 0.3) for merge in drawn.merges)


def test_a_stop_among_hundreds_of_clusters_is_off_the_picture():
    drawn = drawing(linked(300)[1], 300, 200)
    assert (drawn.leaves, drawn.stop) == (MOST_LEAVES, None)


def test_partitions_that_do_not_nest_follow_most_of_the_speech():
    levels = Partitions(np.array([[0, 0, 0, 0], [0, 0, 1, 1], [0, 1, 1, 2]]), np.array([np.inf, -1.0]))
    for sizes, expected in (([1, 5, 1, 1], [[[0], [1, 2]], [[3]]]), ([1, 1, 5, 1], [[[0]], [[1, 2], [3]]])):
        halves = nested(levels, np.array(sizes), 3).parts
        assert [[part.members.tolist() for part in half.parts] for half in halves] == expected
    assert np.isfinite([merge.y for merge in drawing(levels, 4, 2).merges]).all()
