//! A Paint War client with a checked mirror of the match.
