//! Runs an MCP server, whose standard input and output are the `mcp-stdio` interface.

use std::{collections::VecDeque, mem::take};

use host_core::domain::{Services, Stop, Witness};
use wasmtime::{AsContextMut, Result, StoreContextMut, component::Linker};

use super::{
    Entropy, Guest, State,
    guest::returned,
    instance::{Instance, renew_limits},
};

/// Takes what the server has written, and gives its next messages. With none, the client is still
/// waiting. `None` ends the server.
pub type Client = Box<dyn FnMut(String) -> Option<Vec<String>> + Send>;

#[derive(Default)]
pub struct Stdio {
    /// Gone once it has hung up.
    client: Option<Client>,
    input: VecDeque<String>,
    output: String,
}

/// A server's last output, and why it ended.
pub type Ending = (String, Result<(), Stop>);

pub fn add_to_linker(linker: &mut Linker<State>) -> Result<()> {
    let mut stdio = linker.instance("agent:handler/mcp-stdio@0.1.0")?;
    stdio.func_wrap("receive", |store, ()| Ok((receive(store)?,)))?;
    stdio.func_wrap("send", |mut store, (output,): (String,)| {
        let state = store.data_mut().enter();
        state.charge_output(output.len())?;
        state.stdio.output += &output;
        Ok(())
    })
}

fn receive(mut store: StoreContextMut<State>) -> Result<Option<String>> {
    let state = store.data_mut().enter();
    if state.stdio.input.is_empty() {
        if !state.stdio.output.is_empty() {
            state.report_scratch();
        }
        let Stdio { client, output, .. } = &mut state.stdio;
        let Some(messages) = client.as_mut().and_then(|client| client(take(output))) else {
            *client = None;
            wasmtime::bail!("no MCP client is connected");
        };
        if messages.is_empty() {
            return Ok(None);
        }
        state.stdio.input = messages.into();
        renew_limits(store.as_context_mut());
    }
    Ok(store.data_mut().stdio.input.pop_front())
}

impl Guest {
    /// The ending is `None` where the client hung up first.
    pub fn serve(
        &self,
        arguments: &[String],
        entropy: Entropy,
        services: Services,
        client: Client,
    ) -> (Option<Ending>, Witness) {
        let mut instance = Instance::new(self.linked.engine(), &self.surroundings, services);
        instance.store.data_mut().stdio.client = Some(client);
        instance.begin_turn(entropy);
        let outcome = self.run_server(&mut instance, arguments);
        let state = instance.store.data_mut();
        let ending = state.stdio.client.take().map(|_| {
            state.report_scratch();
            (take(&mut state.stdio.output), outcome)
        });
        (ending, instance.finish())
    }

    fn run_server(&self, instance: &mut Instance, arguments: &[String]) -> Result<(), Stop> {
        instance.store.data_mut().add_files()?;
        let component = instance.instantiate(&self.linked)?;
        let store = &mut instance.store;
        let server = (self.exports.server).get(|it| it.load(&mut *store, &component))?;
        let result = server.call_serve(store, arguments);
        returned(instance, result)
    }
}
