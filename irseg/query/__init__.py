"""From what was typed to its plan, and the plan as clauses."""
