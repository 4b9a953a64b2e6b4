//! The `tools` and `model` interfaces, which lead to the case's services.

use wasmtime::Result;

use super::{
    bindings::{model, tools, types},
    breach::Breach,
    state::State,
};

impl types::Host for State {}

impl tools::Host for State {
    fn available(&mut self) -> Result<Vec<types::Tool>> {
        let available = self.services.tools.iter().flat_map(|it| it.available());
        Ok(available.map(Into::into).collect())
    }

    fn call(&mut self, name: String, arguments_json: String) -> Result<Result<String, String>> {
        self.tool_calls += 1;
        if self.tool_calls > self.surroundings.limits.tool_calls {
            return Err(Breach::ToolCalls.into());
        }
        self.charge_output(name.len() + arguments_json.len())?;
        let Some(tools) = &self.services.tools else {
            return Ok(Err("there are no tools outside a conversation".into()));
        };
        self.memory
            .charge_tools(name.len() + arguments_json.len())?;
        // A guard may take its time over the result.
        let result = self.watch.paused(|| tools.call(&name, &arguments_json));
        let (Ok(text) | Err(text)) = &result;
        self.memory.charge_tools(text.len())?;
        Ok(result)
    }
}

impl model::Host for State {
    fn complete(
        &mut self,
        request: model::Request,
    ) -> Result<Result<model::Response, model::ModelError>> {
        let Some(model) = &self.services.model else {
            self.audit.wanted_model = true;
            return Ok(Err(model::ModelError::NotGranted));
        };
        let answer = self.watch.paused(|| model.complete(request.into()));
        Ok(answer.map(Into::into).map_err(Into::into))
    }
}
