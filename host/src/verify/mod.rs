//! Proves on this machine that hostile guests stay in.
