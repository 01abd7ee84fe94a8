"""The tagger gives one tag to every word in Latin letters, so these must be known by name."""

# Without those that Chinese text uses as names: IT, US, WHO, NO and the A of 维生素A.
FUNCTION_WORDS = """
about after all also an and any are as at be because been before being between both but by can
could did do does each for from had has have he her here him his how if in into is its may me more
most much must my not of on only or other our out over she should so some such than that the their
them then there these they this those through to too under up very was we were what when where
which while why will with would you your
"""
