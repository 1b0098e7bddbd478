//! Finds a module's mutable state, so that a snapshot covers that and little else.

use wasm_encoder::reencode::{Error, Reencode, RoundtripReencoder};
use wasm_encoder::{ExportKind, ExportSection, RawSection};
use wasmparser::{ConstExpr, DataKind, KnownCustom, Name, Operator, Parser, Payload};

/// The state that persists between calls.
#[derive(Default)]
pub struct SnapshotLayout {
    /// The names under which the mutable globals are exported.
    pub global_names: Vec<String>,
    /// The memory before this is the stack, which is empty between calls, and constant data. Were a
    /// module to keep state there, only its own results would be affected.
    pub memory_start: usize,
}

impl SnapshotLayout {
    /// Returns the rewritten module, and its layout.
    pub fn export_mutable_globals(core: &[u8]) -> Result<(Vec<u8>, Self), Error> {
        let mut module = wasm_encoder::Module::new();
        let mut mutable_indices = Vec::new();
        let (mut stack_top, mut segments, mut starts_with_rodata) = (None, Vec::new(), false);
        for payload in Parser::new(0).parse_all(core) {
            let payload = payload?;
            match payload {
                Payload::GlobalSection(ref globals) => {
                    // An imported global would shift these indices, but none can be linked.
                    for (index, global) in (0..).zip(globals.clone()) {
                        let global = global?;
                        if global.ty.mutable {
                            stack_top = stack_top.or(evaluate_address(&global.init_expr));
                            mutable_indices.push(index);
                        }
                    }
                }
                Payload::ExportSection(reader) => {
                    let mut exports = ExportSection::new();
                    RoundtripReencoder.parse_export_section(&mut exports, reader)?;
                    for &index in &mutable_indices {
                        exports.export(&format_global_name(index), ExportKind::Global, index);
                    }
                    module.section(&exports);
                    continue;
                }
                Payload::DataSection(ref data) => {
                    for segment in data.clone() {
                        let segment = segment?;
                        if let DataKind::Active { offset_expr, .. } = &segment.kind {
                            let start = evaluate_address(offset_expr).unwrap_or(0);
                            segments.push(start..start + segment.data.len());
                        }
                    }
                }
                Payload::CustomSection(ref section) => starts_with_rodata |= is_first_segment_rodata(section),
                _ => {}
            }
            if let Some((id, range)) = payload.as_section() {
                module.section(&RawSection { id, data: &core[range.start as usize..range.end as usize] });
            }
        }

        // This is how Rust's linker lays memory out: the stack, constants, variables, the heap.
        let memory_start = match (stack_top, segments.first()) {
            (Some(top), Some(first)) if segments.is_sorted_by_key(|it| it.start) && top <= first.start => {
                if starts_with_rodata && top == first.start {
                    first.end
                } else {
                    top
                }
            }
            _ => 0,
        };
        Ok((
            module.finish(),
            Self { global_names: mutable_indices.into_iter().map(format_global_name).collect(), memory_start },
        ))
    }
}

fn format_global_name(index: u32) -> String {
    format!("sparkwasm:global#{index}")
}

fn evaluate_address(expression: &ConstExpr) -> Option<usize> {
    match expression.get_operators_reader().read() {
        Ok(Operator::I32Const { value }) => Some(value.cast_unsigned() as usize),
        _ => None,
    }
}

fn is_first_segment_rodata(section: &wasmparser::CustomSectionReader) -> bool {
    let KnownCustom::Name(subsections) = section.as_known() else { return false };
    subsections.into_iter().map_while(Result::ok).any(|subsection| match subsection {
        Name::Data(names) => names.into_iter().map_while(Result::ok).any(|it| (it.index, it.name) == (0, ".rodata")),
        _ => false,
    })
}
