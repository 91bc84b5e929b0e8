//! Journals and results for Paint War, in SQLite or Valkey.
