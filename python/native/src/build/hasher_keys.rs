//! Makes the keys of the standard library's `RandomState` constant.
//!
//! `RandomState::new` reads its keys from a thread-local, which it seeds from addresses and then
//! increments for each map. The iteration order of a `HashMap` would so depend on the maps that
//! an instance has made before, and equal arguments would give different results.
//!
//! The function is inlined into its callers, so no linker option can replace it. Instead, each
//! instruction that refers to the thread-local is preceded by code that resets it.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{Context, Result};
use wasm_encoder::reencode::{Reencode, RoundtripReencoder};
use wasm_encoder::{CodeSection, Function, MemArg, MemArgTarget, RawSection};
use wasmparser::{
    BinaryReader, FunctionBody, KnownCustom, Linking, Operator, Parser, Payload, RelocationEntry, RelocationType,
    SymbolInfo,
};

/// Part of the thread-local's symbol, in both of rustc's manglings. LLVM may split it into a symbol for each field.
const KEYS_SYMBOL: &str = "11RandomState3new4KEYS";

/// Serves as both keys, and as the state that marks the thread-local as initialised.
const RESET_VALUE: u8 = 1;

/// The address range of a symbol, by the offset in the module of each operand that refers to it.
type References = BTreeMap<u64, Range<u64>>;

/// Takes a module that was linked with `--emit-relocs`, and returns it without its relocations.
pub fn make_hasher_keys_constant(core: &[u8]) -> Result<Vec<u8>> {
    let references = find_references(core)?;
    let mut module = wasm_encoder::Module::new();
    for payload in Parser::new(0).parse_all(core) {
        match payload? {
            Payload::CodeSectionStart { unchecked_range: range, .. } => {
                let mut code = CodeSection::new();
                let reader = BinaryReader::new(&core[range.start as usize..range.end as usize], range.start);
                for body in wasmparser::CodeSectionReader::new(reader)? {
                    code.function(&rewrite_function(&body?, &references)?);
                }
                module.section(&code);
            }
            Payload::CustomSection(section)
                if matches!(section.as_known(), KnownCustom::Linking(_) | KnownCustom::Reloc(_)) => {}
            other => {
                if let Some((id, range)) = other.as_section() {
                    module.section(&RawSection { id, data: &core[range.start as usize..range.end as usize] });
                }
            }
        }
    }
    Ok(module.finish())
}

fn find_references(core: &[u8]) -> Result<References> {
    let (mut code_offset, mut symbols, mut relocations) = (0, None, Vec::<RelocationEntry>::new());
    for payload in Parser::new(0).parse_all(core) {
        match payload? {
            Payload::CodeSectionStart { unchecked_range: range, .. } => code_offset = range.start,
            Payload::CustomSection(section) => match section.as_known() {
                KnownCustom::Reloc(reader) if section.name() == "reloc.CODE" => {
                    relocations = reader.entries().into_iter().collect::<Result<_, _>>()?;
                }
                KnownCustom::Linking(subsections) => {
                    for subsection in subsections {
                        if let Linking::SymbolTable(table) = subsection? {
                            symbols = Some(table.into_iter().collect::<Result<Vec<_>, _>>()?);
                        }
                    }
                }
                _ => {}
            },
            _ => {}
        }
    }
    let symbols = symbols.context("the module has no symbol table; link it with --emit-relocs, and do not strip it")?;

    let mut references = References::new();
    for RelocationEntry { ty, offset, index, addend } in relocations {
        if matches!(ty, RelocationType::MemoryAddrLeb | RelocationType::MemoryAddrSleb)
            && let Some(SymbolInfo::Data { name, symbol: Some(symbol), .. }) = symbols.get(index as usize)
            && name.contains(KEYS_SYMBOL)
        {
            let operand_offset = code_offset + u64::from(offset);
            let operand = BinaryReader::new(&core[operand_offset as usize..], operand_offset).read_var_i64()?;
            let address = u64::try_from(operand - addend)?;
            references.insert(operand_offset, address..address + u64::from(symbol.size));
        }
    }
    Ok(references)
}

fn rewrite_function(body: &FunctionBody, references: &References) -> Result<Function> {
    let mut operators = Vec::new();
    let mut reader = body.get_operators_reader()?;
    while !reader.eof() {
        let (operator, offset) = reader.read_with_offset()?;
        let symbol = references.range(offset..reader.original_position()).next().map(|(_, addresses)| addresses);
        if symbol.is_some() && matches!(operator, Operator::I64Store { .. }) {
            remove_increment(&mut operators);
        }
        operators.push((operator, symbol));
    }

    let mut function = RoundtripReencoder.new_function_with_parsed_locals(body)?;
    for (operator, symbol) in operators {
        if let Some(addresses) = symbol {
            emit_reset(&mut function, addresses);
        }
        function.instruction(&RoundtripReencoder.instruction(operator)?);
    }
    Ok(function)
}

/// LLVM may forward the key that it is about to store to the next map, which then does not load it.
fn remove_increment<T>(preceding: &mut [(Operator, T)]) {
    if let [.., (Operator::I64Const { value }, _), (Operator::I64Add, _), (Operator::LocalTee { .. }, _)] = preceding {
        *value = 0;
    }
}

/// Leaves the operand stack as it was.
fn emit_reset(function: &mut Function, addresses: &Range<u64>) {
    for offset in addresses.clone().step_by(8) {
        let location = MemArg { offset, align: 0, target: MemArgTarget::Memory(0), ordering: None };
        let mut code = function.instructions();
        code.i32_const(0).i64_const(RESET_VALUE.into());
        if offset + 8 <= addresses.end {
            code.i64_store(location);
        } else {
            code.i64_store8(location);
        }
    }
}
