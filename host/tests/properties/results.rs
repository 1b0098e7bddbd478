//! Writes a valid result, corrupts it, and compares `validate_result` with a reference reader.

use std::collections::HashSet;
use std::ops::Range;

use sparkwasm_host::{Field, Limit, Limits, ResultColumn, TypeId, validate_result};

use crate::generator::Generator;

/// Returns whether the result was accepted.
pub fn check_case(generator: &mut Generator) -> bool {
    let result = generator.next_field("result", 3);
    let corruptions: Vec<_> = (0..generator.next_below(4)).map(|_| generator.next_byte()).collect();
    let (mut memory, descriptor) = write_valid_result(generator, &result);
    for &corruption in &corruptions {
        corrupt(generator, corruption, &mut memory, descriptor);
    }
    let descriptor =
        if corruptions.contains(&0) { generator.next_boundary_value(memory.len() as u32) } else { descriptor as u32 };

    let limits = Limits::default();
    let mut columns = vec![ResultColumn::default(); result.flatten().len() + 1];
    let validation = validate_result(&memory, descriptor, &result, &limits, &mut columns);
    // Random keys may be equal. The reference reader decides those cases.
    let has_duplicate_key = validation.as_ref().is_err_and(|error| error.to_string().contains("duplicate"));
    assert!(
        validation.is_ok() || has_duplicate_key || !corruptions.is_empty(),
        "a valid result was rejected: {validation:?}"
    );
    let Some(expected) = read_result(&memory, descriptor, &result) else {
        assert!(validation.is_err(), "a forged result was accepted");
        return false;
    };
    let cells: u64 = expected.iter().map(|column| column.row_count).sum();
    if let Err(error) = validation {
        // No cell costs as much as a hundred bytes.
        assert!(error.to_string().contains("resultSize") && cells * 100 > limits.get(Limit::ResultSize), "{error}");
        return false;
    }
    assert!(cells <= limits.get(Limit::ResultSize));
    for (actual, expected) in columns.iter().zip(expected) {
        assert_eq!(actual.row_count as u64, expected.row_count);
        assert_eq!((actual.get_validity(&memory), actual.get_values(&memory)), (expected.validity, expected.values));
        assert!(expected.offsets.is_none_or(|offsets| offsets == actual.get_offsets(&memory)));
    }
    true
}

fn corrupt(generator: &mut Generator, corruption: u8, memory: &mut Vec<u8>, descriptor: usize) {
    let size = memory.len();
    let (address, patch) = match corruption % 8 {
        0 => return memory.truncate(size.saturating_sub(generator.next_below(8))),
        1..=3 => (
            descriptor + 4 * generator.next_below(size.saturating_sub(descriptor) / 4 + 1),
            generator.next_boundary_value(size as u32).to_le_bytes().into(),
        ),
        4 => (generator.next_below(descriptor + 1), generator.next_boundary_value(0).to_le_bytes().into()),
        _ => (generator.next_below(size + 1), vec![generator.next_byte()]),
    };
    memory.iter_mut().skip(address).zip(patch).for_each(|(byte, new)| *byte = new);
}

fn get_width(type_id: TypeId) -> Option<u64> {
    match type_id {
        TypeId::Boolean | TypeId::Int8 => Some(1),
        TypeId::Int16 => Some(2),
        TypeId::Int32 | TypeId::Float32 | TypeId::Date | TypeId::Months => Some(4),
        TypeId::Int64 | TypeId::Float64 | TypeId::Timestamp | TypeId::TimestampNtz | TypeId::Micros => Some(8),
        TypeId::Decimal => Some(16),
        _ => None,
    }
}

fn create_message_field() -> Field {
    Field::new("error", TypeId::String, Vec::new())
}

fn encode_words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// A guest's memory, and the address of the descriptor at its end.
fn write_valid_result(generator: &mut Generator, result: &Field) -> (Vec<u8>, usize) {
    let row_count = generator.next_below(9);
    let validity = generator.next_byte();
    let has_errors = generator.next_byte() < 64 && (0..row_count).any(|row| validity >> row & 1 == 0);
    let mut writer = Writer { generator, memory: Vec::new(), descriptor: vec![row_count as u32, has_errors.into()] };
    writer.write_column(result, row_count, &[validity]);
    if has_errors {
        writer.write_column(&create_message_field(), row_count, &[!validity]);
    }
    ([&writer.memory[..], &encode_words(&writer.descriptor)].concat(), writer.memory.len())
}

struct Writer<'a, 'b> {
    generator: &'a mut Generator<'b>,
    memory: Vec<u8>,
    descriptor: Vec<u32>,
}

impl Writer<'_, '_> {
    fn write_column(&mut self, field: &Field, row_count: usize, validity: &[u8]) {
        let (mut offsets, mut values) = (vec![0], Vec::new());
        for row in 0..row_count {
            let generator = &mut *self.generator;
            match field.type_id {
                TypeId::Decimal => values
                    .extend((generator.choose(&[0, 1, -1]) * (10i128.pow(field.precision.into()) - 1)).to_le_bytes()),
                TypeId::String => values.extend(generator.choose(&["", "a", "é", "\0😀", "€uro"]).bytes()),
                type_id => values.extend(vec![generator.next_byte(); get_width(type_id).unwrap_or(1) as usize]),
            }
            let is_list = matches!(field.type_id, TypeId::List | TypeId::Map);
            offsets.push(if is_list { offsets[row] + generator.choose(&[0, 1, 2]) } else { values.len() as u32 });
        }
        let node = [
            self.append_bytes(validity),
            validity.len() as u32,
            self.append_bytes(&encode_words(&offsets)),
            self.append_bytes(&values),
        ];
        self.descriptor.extend(node);
        for child in &field.children {
            let validity =
                vec![self.generator.next_byte(); if child.name == "key" { 0 } else { self.generator.next_below(3) }];
            self.write_column(
                child,
                if field.type_id == TypeId::Struct { row_count } else { offsets[row_count] as usize },
                &validity,
            );
        }
    }

    fn append_bytes(&mut self, bytes: &[u8]) -> u32 {
        self.memory.extend(bytes);
        (self.memory.len() - bytes.len()) as u32
    }
}

struct Column<'a> {
    row_count: u64,
    validity: &'a [u8],
    offsets: Option<&'a [u8]>,
    values: &'a [u8],
}

impl Column<'_> {
    fn get_range(&self, row: u64) -> Range<u64> {
        let get_offset = |index| u32::from_le_bytes(self.offsets.unwrap().as_chunks().0[index as usize]).into();
        get_offset(row)..get_offset(row + 1)
    }

    fn list_null_rows(&self) -> Vec<u64> {
        let covered = 0..self.row_count.min(8 * self.validity.len() as u64);
        covered.filter(|row| self.validity[*row as usize / 8] & (1 << (row % 8)) == 0).collect()
    }
}

/// The columns of a result, or `None` if it violates the contract.
fn read_result<'a>(memory: &'a [u8], descriptor: u32, result: &Field) -> Option<Vec<Column<'a>>> {
    let mut reader = Reader { memory, next: descriptor.into(), columns: Vec::new() };
    let (row_count, flags) = (reader.read_word()?, reader.read_word()?);
    require(flags < 4)?;
    reader.read_column(result, row_count)?;
    if flags % 2 == 1 {
        reader.read_column(&create_message_field(), row_count)?;
        let (nulls, successful) = (reader.columns[0].list_null_rows(), reader.columns.last()?.list_null_rows());
        require(
            (successful.len() as u64) < row_count
                && (0..row_count).all(|row| successful.contains(&row) || nulls.contains(&row)),
        )?;
    }
    Some(reader.columns)
}

fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}

struct Reader<'a> {
    memory: &'a [u8],
    next: u64,
    columns: Vec<Column<'a>>,
}

impl<'a> Reader<'a> {
    fn get_bytes(&self, address: u64, size: u64) -> Option<&'a [u8]> {
        self.memory.get(address as usize..(address + size) as usize)
    }

    fn read_word_at(&self, address: u64) -> Option<u64> {
        Some(u32::from_le_bytes(self.get_bytes(address, 4)?.try_into().ok()?).into())
    }

    fn read_word(&mut self) -> Option<u64> {
        self.next += 4;
        self.read_word_at(self.next - 4)
    }

    fn read_column(&mut self, field: &Field, row_count: u64) -> Option<()> {
        let [validity_address, validity_size, offsets_address, values_address] =
            [self.read_word()?, self.read_word()?, self.read_word()?, self.read_word()?];
        let validity = self.get_bytes(validity_address, validity_size.min(row_count.div_ceil(8)))?;
        let (mut column, mut end_offset) = (Column { row_count, validity, offsets: None, values: &[] }, row_count);
        if let Some(width) = get_width(field.type_id) {
            column.values = self.get_bytes(values_address, row_count * width)?;
        } else if field.type_id != TypeId::Struct {
            column.offsets = Some(self.get_bytes(offsets_address, 4 * row_count + 4)?);
            end_offset = self.read_word_at(offsets_address).filter(|&first| first == 0)?;
            for row in 1..=row_count {
                let end = self.read_word_at(offsets_address + 4 * row).filter(|&end| end >= end_offset)?;
                if field.type_id == TypeId::String {
                    str::from_utf8(self.get_bytes(values_address + end_offset, end - end_offset)?).ok()?;
                }
                end_offset = end;
            }
            if field.children.is_empty() {
                column.values = self.get_bytes(values_address, end_offset)?;
            }
        }
        for value in column.values.chunks(16).filter(|_| field.type_id == TypeId::Decimal) {
            let digits = i128::from_le_bytes(value.try_into().ok()?).unsigned_abs().to_string().len();
            require(digits <= field.precision.into())?;
        }
        self.columns.push(column);
        let first_child = self.columns.len();
        field.children.iter().try_for_each(|child| self.read_column(child, end_offset))?;
        if field.type_id == TypeId::Map {
            require(self.columns[first_child].list_null_rows().is_empty())?;
            for row in 0..row_count {
                let mut keys = HashSet::new();
                let mut key_rows = self.columns[first_child - 1].get_range(row);
                // A forged map of empty structs can have billions of keys, and the second is already a duplicate.
                require(key_rows.all(|key| keys.insert(self.format_value(&field.children[0], first_child, key))))?;
            }
        }
        Some(())
    }

    /// The text is equal for values that are equal in Spark.
    fn format_value(&self, field: &Field, column_index: usize, row: u64) -> String {
        let column = &self.columns[column_index];
        if column.validity.get(row as usize / 8).is_some_and(|byte| byte & (1 << (row % 8)) == 0) {
            return "NULL".into();
        }
        let range = match get_width(field.type_id) {
            Some(width) => row * width..(row + 1) * width,
            None if field.type_id == TypeId::Struct => row..row + 1,
            None => column.get_range(row),
        };
        let get_bytes = || &column.values[range.start as usize..range.end as usize];
        match field.type_id {
            TypeId::Boolean => (get_bytes() != [0]).to_string(),
            TypeId::Float32 => (f32::from_le_bytes(get_bytes().try_into().unwrap()) + 0.0).to_string(),
            TypeId::Float64 => (f64::from_le_bytes(get_bytes().try_into().unwrap()) + 0.0).to_string(),
            TypeId::List | TypeId::Map | TypeId::Struct => {
                let (mut text, mut child_index) = (format!("{}(", range.end - range.start), column_index + 1);
                for child in &field.children {
                    // The host rejects longer lists by their size.
                    let rows = range.clone().take(1 << 12);
                    text.extend(rows.map(|child_row| self.format_value(child, child_index, child_row) + ","));
                    child_index += child.flatten().len();
                }
                text + ")"
            }
            _ => format!("{:?}", get_bytes()),
        }
    }
}
