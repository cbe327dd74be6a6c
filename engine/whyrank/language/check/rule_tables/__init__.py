"""Rule tables, checked: each on its own, and then all together."""

from whyrank.language.check.rule_tables.graph import check_tables
from whyrank.language.check.rule_tables.table import check_table

__all__ = ["check_table", "check_tables"]
