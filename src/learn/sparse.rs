//! Sparse matrices in compressed sparse row format.

/// A column index and its value.
pub(crate) type SparseEntry = (u32, f32);

/// A sparse matrix whose rows need not be sorted by column. Norms are correct only if no row repeats a column.
#[derive(Clone, Debug)]
pub(crate) struct SparseMatrix {
    starts: Vec<usize>,
    entries: Vec<SparseEntry>,
    column_count: usize,
}

impl SparseMatrix {
    /// Creates a matrix with no rows and `column_count` columns.
    pub(crate) fn new(column_count: usize) -> Self {
        Self { starts: vec![0], entries: Vec::new(), column_count }
    }

    /// Creates a matrix with the values of the dense `rows`.
    pub(crate) fn from_dense(rows: ndarray::ArrayView2<f64>) -> Self {
        let mut matrix = Self::new(rows.ncols());
        for row in rows.outer_iter() {
            matrix.push((0..).zip(row.iter().map(|&value| value as f32)));
        }
        matrix
    }

    /// Appends `row` and returns its entries. Its column indices must be below the column count.
    pub(crate) fn push(&mut self, row: impl IntoIterator<Item = SparseEntry>) -> &mut [SparseEntry] {
        let start = self.entries.len();
        self.entries.extend(row);
        self.starts.push(self.entries.len());
        &mut self.entries[start..]
    }

    /// Reserves capacity for `entry_count` more entries, to avoid reallocation.
    pub(crate) fn reserve(&mut self, entry_count: usize) {
        self.entries.reserve(entry_count);
    }

    /// Increases the number of columns to at least `column_count`.
    pub(crate) fn grow_columns(&mut self, column_count: usize) {
        self.column_count = self.column_count.max(column_count);
    }

    /// Moves each column `c` to `new_columns[c]`, which must be a permutation. Its length becomes the column count.
    pub(crate) fn permute_columns(&mut self, new_columns: &[u32]) {
        self.entries.iter_mut().for_each(|(column, _)| *column = new_columns[*column as usize]);
        self.column_count = new_columns.len();
    }

    pub(crate) fn row_count(&self) -> usize {
        self.starts.len() - 1
    }

    pub(crate) fn column_count(&self) -> usize {
        self.column_count
    }

    /// Returns the entries of the row at `index`.
    pub(crate) fn row(&self, index: usize) -> &[SparseEntry] {
        &self.entries[self.starts[index]..self.starts[index + 1]]
    }

    /// Iterates over the rows in order.
    pub(crate) fn rows(&self) -> impl Iterator<Item = &[SparseEntry]> {
        (0..self.row_count()).map(|index| self.row(index))
    }

    /// Returns the transposed matrix.
    pub(crate) fn transpose(&self) -> Self {
        let mut starts = vec![0; self.column_count + 1];
        self.entries.iter().for_each(|&(column, _)| starts[column as usize + 1] += 1);
        (1..starts.len()).for_each(|column| starts[column] += starts[column - 1]);
        let (mut entries, mut next) = (vec![(0, 0.0); self.entries.len()], starts.clone());
        for (row, index) in self.rows().zip(0..) {
            for &(column, value) in row {
                entries[next[column as usize]] = (index, value);
                next[column as usize] += 1;
            }
        }
        Self { starts, entries, column_count: self.row_count() }
    }
}

/// Returns the inner product of `row` and `dense`.
pub(crate) fn dot(row: &[SparseEntry], dense: &[f64]) -> f64 {
    let product = |(column, value): SparseEntry| f64::from(value) * dense[column as usize];
    // Four accumulators break the dependency between consecutive additions.
    let (chunks, rest) = row.as_chunks::<4>();
    let sums =
        chunks.iter().fold([0.0; 4], |sums, chunk| std::array::from_fn(|lane| sums[lane] + product(chunk[lane])));
    sums.into_iter().chain(rest.iter().copied().map(product)).sum()
}

/// Adds `factor` times `row` to `dense`.
pub(crate) fn add_scaled_sparse(dense: &mut [f64], factor: f64, row: &[SparseEntry]) {
    row.iter().for_each(|&(column, value)| dense[column as usize] += factor * f64::from(value));
}

/// Returns the squared L2 norm of `row`.
pub(crate) fn compute_squared_norm(row: &[SparseEntry]) -> f64 {
    row.iter().map(|&(_, value)| f64::from(value) * f64::from(value)).sum()
}

/// Scales `row`, whose values must be non-zero, to unit L2 norm.
pub(crate) fn normalise(row: &mut [SparseEntry]) {
    let length = compute_squared_norm(row).sqrt() as f32;
    row.iter_mut().for_each(|(_, value)| *value /= length);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn transpose_preserves_empty_rows_and_columns() {
        let mut matrix = SparseMatrix::new(4);
        for row in [&[(2, 1.0), (0, 2.0)][..], &[], &[(2, 3.0)]] {
            matrix.push(row.iter().copied());
        }
        let columns = matrix.transpose();
        assert_eq!(columns.rows().collect::<Vec<_>>(), [&[(0, 2.0)][..], &[], &[(0, 1.0), (2, 3.0)], &[]]);
        assert_eq!(columns.column_count(), 3);
    }
}
