//! The system prompt and the tools of a request.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::text::json::Json;
use crate::text::tool_name::ToolName;
use crate::transcript::event::context::{ContextEvent, ContextSource, RequestShape};
use crate::transcript::event::text::Text;
use crate::transcript::record::Record;

/// The bytes of a definition that are neither its name, its description nor its schema.
const DEFINITION_FRAME: usize = r#"{"name":,"description":,"input_schema":}"#.len();
/// A block that starts so is a header in disguise. The model does not read it, and it changes with each request.
const BILLING_HEADER: &[u8] = b"x-anthropic-billing-header";

pub(super) fn of_request<'a>(record: &Record<'a>, emit: &mut dyn FnMut(ContextEvent<'a>)) {
    let [id, shape] = record.whole.fields(["shapeHash", "shape"]);
    let [system, tools] = shape.fields(["system", "tools"]);
    let shape = read(id, system.items(), Some(tools), emit);
    emit(ContextEvent::Shape(shape));
}

/// The first snapshot of a session lacks the tools. An empty one only points to a recorded shape.
pub(super) fn of_snapshot<'a>(snapshot: Json<'a>, emit: &mut dyn FnMut(ContextEvent<'a>)) {
    let [prefix, system, tools] = snapshot.fields(["cliPrefix", "systemPrompt", "tools"]);
    let mut blocks = system.items();
    if !blocks.is_empty() {
        blocks.push(prefix);
        let shape = read(Json::default(), blocks, Some(tools).filter(|tools| tools.is_present()), emit);
        emit(ContextEvent::Shape(shape));
    }
}

fn read<'a>(
    id: Json<'a>,
    system: Vec<Json<'a>>,
    tools: Option<Json<'a>>,
    emit: &mut dyn FnMut(ContextEvent<'a>),
) -> RequestShape<'a> {
    let mut shape = RequestShape { id: Text::encoded(id), pieces: Vec::new(), system_hash: 0, tools_hash: None };
    let mut tools_hash = 0;
    for tool in tools.unwrap_or_default().items() {
        let definition = Definition::read(tool);
        if definition.is_deferred {
            emit(definition.as_deferred());
        } else {
            tools_hash = definition.fields.iter().fold(tools_hash, |hash, field| xxh3_64_with_seed(field.raw(), hash));
            shape.pieces.push((source_of_tool(definition.fields[0]), definition.bytes()));
        }
    }
    shape.tools_hash = tools.map(|_| tools_hash);
    for block in system {
        let text = if block.raw().starts_with(b"{") { block.get("text") } else { block };
        if !text.word().starts_with(BILLING_HEADER) {
            shape.system_hash = xxh3_64_with_seed(text.raw(), shape.system_hash);
            shape.pieces.push((ContextSource::SystemPrompt, text.text_len()));
        }
    }
    shape
}

pub(super) fn source_of_tool<'a>(name: Json) -> ContextSource<'a> {
    match ToolName::new(&name.text().unwrap_or_default()).mcp_parts() {
        Some((server, _)) => ContextSource::McpServer(server.to_owned()),
        None => ContextSource::BuiltInTools,
    }
}

pub(super) struct Definition<'a> {
    /// The name, the description and the schema.
    fields: [Json<'a>; 3],
    is_deferred: bool,
}

impl<'a> Definition<'a> {
    pub fn read(tool: Json<'a>) -> Self {
        let [name, description, input_schema, schema, deferred] =
            tool.fields(["name", "description", "input_schema", "schema", "defer_loading"]);
        // A snapshot nests the definition as it was sent.
        if schema.get("input_schema").is_present() {
            return Self::read(schema);
        }
        let schema = if input_schema.is_present() { input_schema } else { schema };
        Self { fields: [name, description, schema], is_deferred: deferred.is_true() }
    }

    fn bytes(&self) -> u64 {
        (DEFINITION_FRAME + self.fields.iter().map(|field| field.raw().len()).sum::<usize>()) as u64
    }

    pub fn as_deferred(&self) -> ContextEvent<'a> {
        ContextEvent::DeferredTool(Text::encoded(self.fields[0]), self.bytes())
    }
}
