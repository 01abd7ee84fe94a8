"""The second stage of a search: reading its candidates, to put first what the person meant."""
