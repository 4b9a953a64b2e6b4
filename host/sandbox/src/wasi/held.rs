//! Memory that a guest makes the host hold behind its handles. It counts against `--memory`.

use std::any::Any;

use wasmtime_wasi_http::{
    FieldMap,
    p2::types::{HostOutgoingRequest, HostOutgoingResponse},
};

use super::files::Listing;
use crate::state::{Holder, State};

/// The most that one request can hold: its headers and their index, method, URL and buffered body.
const HTTP_OBJECT_BYTES: u64 = 160 << 10;

fn weight(entry: &dyn Any) -> u64 {
    if entry.is::<FieldMap>()
        || entry.is::<HostOutgoingRequest>()
        || entry.is::<HostOutgoingResponse>()
    {
        return HTTP_OBJECT_BYTES;
    }
    entry.downcast_ref().map_or(0, |it: &Listing| it.bytes)
}

impl State {
    /// Only the calls that can make a heavy handle pay for this.
    pub(super) fn weigh_handles(&mut self) {
        let bytes: u64 = self.table.iter_mut().map(|entry| weight(entry)).sum();
        // The meter keeps a breach, which ends the call on its way back.
        let _ = (self.memory).hold(Holder::Handles, bytes + self.http.outbox.held_bytes());
    }
}
