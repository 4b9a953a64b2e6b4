//! `wasi:io`'s streams and `poll`, as stock WASI has them, except that no wait outlasts the timeout.

use wasmtime::{Result, component::Resource};
use wasmtime_wasi::p2::{
    DynInputStream, DynOutputStream, DynPollable, StreamError, StreamResult,
    bindings::{
        io as stock,
        sync::io::{poll, streams},
    },
};

use crate::state::State;

type Input = Resource<DynInputStream>;
type Output = Resource<DynOutputStream>;
type Pollable = Resource<DynPollable>;

/// Passes methods on to the `stock` trait: first those that return at once, and then those that may wait.
macro_rules! pass_on {
    (
        $stock:path;
        $(fn $name:ident($($argument:ident: $ty:ty),*) -> $returns:ty;)*
        $(async fn $waits:ident($($its_argument:ident: $its_ty:ty),*) -> $it_returns:ty;)*
    ) => {
        $(fn $name(&mut self, $($argument: $ty),*) -> $returns {
            <_ as $stock>::$name(&mut self.table, $($argument),*)
        })*
        $(fn $waits(&mut self, $($its_argument: $its_ty),*) -> $it_returns {
            let call = <_ as $stock>::$waits(&mut self.table, $($its_argument),*);
            self.watch.wait_for(call).map_err(Ending)?
        })*
    };
}

/// An error that ends the guest's call, in the type that each method wants.
struct Ending(wasmtime::Error);

impl From<Ending> for wasmtime::Error {
    fn from(ending: Ending) -> Self {
        ending.0
    }
}

impl From<Ending> for StreamError {
    fn from(ending: Ending) -> Self {
        Self::Trap(ending.0)
    }
}

impl poll::Host for State {
    pass_on! { stock::poll::Host;
        async fn poll(pollables: Vec<Pollable>) -> Result<Vec<u32>>;
    }
}

impl poll::HostPollable for State {
    pass_on! { stock::poll::HostPollable;
        fn drop(pollable: Pollable) -> Result<()>;
        async fn ready(pollable: Pollable) -> Result<bool>;
        async fn block(pollable: Pollable) -> Result<()>;
    }
}

impl streams::Host for State {
    fn convert_stream_error(&mut self, error: StreamError) -> Result<streams::StreamError> {
        streams::Host::convert_stream_error(&mut self.table, error)
    }
}

impl streams::HostInputStream for State {
    pass_on! { stock::streams::HostInputStream;
        fn read(stream: Input, length: u64) -> StreamResult<Vec<u8>>;
        fn skip(stream: Input, length: u64) -> StreamResult<u64>;
        fn subscribe(stream: Input) -> Result<Pollable>;
        async fn blocking_read(stream: Input, length: u64) -> StreamResult<Vec<u8>>;
        async fn blocking_skip(stream: Input, length: u64) -> StreamResult<u64>;
        async fn drop(stream: Input) -> Result<()>;
    }
}

impl streams::HostOutputStream for State {
    pass_on! { stock::streams::HostOutputStream;
        fn check_write(stream: Output) -> StreamResult<u64>;
        fn write(stream: Output, bytes: Vec<u8>) -> StreamResult<()>;
        fn write_zeroes(stream: Output, length: u64) -> StreamResult<()>;
        fn splice(stream: Output, from: Input, length: u64) -> StreamResult<u64>;
        fn flush(stream: Output) -> StreamResult<()>;
        fn subscribe(stream: Output) -> Result<Pollable>;
        async fn blocking_write_and_flush(stream: Output, bytes: Vec<u8>) -> StreamResult<()>;
        async fn blocking_write_zeroes_and_flush(stream: Output, length: u64) -> StreamResult<()>;
        async fn blocking_splice(stream: Output, from: Input, length: u64) -> StreamResult<u64>;
        async fn blocking_flush(stream: Output) -> StreamResult<()>;
        async fn drop(stream: Output) -> Result<()>;
    }
}
