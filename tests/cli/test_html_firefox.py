"""Repeats the pages' tests that are marked `also_in_firefox`, all in one headless Firefox."""

import unittest

import test_handout
import test_html
import test_html_ranking
import test_html_timeline
from browser import Firefox


class ReportTest(test_html.ReportTest):
    browser = Firefox


class CheckAndDiffTest(test_html.CheckAndDiffTest):
    browser = Firefox


class RankingTest(test_html_ranking.RankingTest):
    browser = Firefox


class TimelineTest(test_html_timeline.TimelineTest):
    browser = Firefox


class HandoutTest(test_handout.HandoutTest):
    browser = Firefox


def load_tests(_loader, classes, _pattern):
    return unittest.TestSuite(
        test for tests in classes for test in tests if hasattr(getattr(test, test._testMethodName), "also_in_firefox")
    )


if __name__ == "__main__":
    unittest.main()
