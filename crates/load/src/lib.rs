//! A load generator for Paint War.
