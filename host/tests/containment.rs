//! Hostile guests, grants, the cache and `host verify`.
