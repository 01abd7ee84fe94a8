"""rjieba's search mode in each search engine, as a competent user would set it up."""
