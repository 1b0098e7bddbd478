use super::{FunctionKind, Operation, TypeId, fail};
use crate::builder::ColumnBuilder;
use crate::column::Column;
use crate::kernel::{Function, Kernel, Outputs};
use crate::schema::ResolvedField;

const FLAG_HAS_ERRORS: usize = 1;
const FLAG_HAS_MORE_ROWS: usize = 2;

/// One use of a function in a query, with its input and output buffers.
pub struct CallSite {
    /// May borrow `inputs`, so it is declared first to be dropped first.
    kernel: Box<dyn Kernel>,
    inputs: Vec<Column>,
    outputs: Outputs,
    result_descriptor: Vec<usize>,
}

impl CallSite {
    pub fn open(
        function: &Function,
        mut arguments: Vec<ResolvedField>,
        result: ResolvedField,
        constant_mask: u64,
    ) -> Self {
        if function.kind == FunctionKind::Aggregate {
            arguments.extend([
                ResolvedField::leaf("group_index", TypeId::Int32),
                ResolvedField::leaf("serialized_state", TypeId::Binary),
            ]);
        }
        let is_constant = |index| constant_mask.checked_shr(index).is_some_and(|bits| bits & 1 == 1);
        Self {
            kernel: (function.create_kernel)(),
            inputs: (0..).zip(arguments).map(|(index, field)| Column::new(field, is_constant(index))).collect(),
            outputs: Outputs {
                values: ColumnBuilder::new(result),
                serialized_states: ColumnBuilder::new(ResolvedField::leaf("serialized_state", TypeId::Binary)),
                errors: ColumnBuilder::new(ResolvedField::leaf("error", TypeId::String)),
                has_more_rows: false,
            },
            result_descriptor: Vec::new(),
        }
    }

    pub fn reserve_input_buffer(&mut self, mut buffer_index: usize, size: usize) -> *mut u8 {
        self.kernel.release_inputs();
        Column::find_buffer(&mut self.inputs, &mut buffer_index).expect("the buffer index is in range").resize(size)
    }

    /// Returns the address of the result descriptor, which is valid until the next call.
    #[inline]
    pub fn run(&mut self, operation: Operation, row_count: usize) -> *const usize {
        let outputs = &mut self.outputs;
        outputs.values.clear();
        if outputs.errors.get_row_count() > 0 {
            outputs.errors.clear();
        }
        if operation == Operation::Save {
            outputs.serialized_states.clear();
        }
        if matches!(operation, Operation::Evaluate | Operation::Update | Operation::Expand) {
            self.inputs.iter().for_each(|column| column.validate_utf8(row_count));
        }
        if let Err(error) = self.kernel.run(operation, &self.inputs, row_count, outputs) {
            fail(&error);
        }

        let result = if operation == Operation::Save { &outputs.serialized_states } else { &outputs.values };
        let has_errors = outputs.errors.get_row_count() > 0;
        let flags =
            (usize::from(has_errors) * FLAG_HAS_ERRORS) | (usize::from(outputs.has_more_rows) * FLAG_HAS_MORE_ROWS);
        self.result_descriptor.clear();
        self.result_descriptor.extend_from_slice(&[result.get_row_count(), flags]);
        result.append_to_descriptor(&mut self.result_descriptor);
        if has_errors {
            outputs.errors.append_to_descriptor(&mut self.result_descriptor);
        }
        self.result_descriptor.as_ptr()
    }
}
