"""The whole decision on one page."""

from whyrank.render.views.report.view import ReportView

__all__ = ["ReportView"]
