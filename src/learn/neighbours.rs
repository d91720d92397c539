//! Nearest-neighbour search by inner product, using an inverted index.

use super::sparse::{SparseEntry, SparseMatrix, add_scaled_sparse};

/// An inverted index of sparse rows.
pub(crate) struct NeighbourIndex {
    columns: SparseMatrix,
}

impl NeighbourIndex {
    /// Indexes `rows`, whose values are positive.
    pub(crate) fn new(rows: &SparseMatrix) -> Self {
        Self { columns: rows.transpose() }
    }

    /// Returns the index and inner product of at most `count` rows that share a column with `query`, by descending
    /// product and then by ascending index.
    pub(crate) fn find_nearest(&self, query: &[SparseEntry], count: usize) -> Vec<(usize, f64)> {
        let mut products = vec![0.0; self.columns.column_count()];
        for &(column, value) in query {
            add_scaled_sparse(&mut products, f64::from(value), self.columns.row(column as usize));
        }
        let (mut nearest, mut min_product) = (Vec::<(usize, f64)>::new(), 0.0);
        for (row, product) in products.into_iter().enumerate() {
            if product > min_product {
                nearest.insert(
                    nearest.partition_point(|&(_, existing_product)| existing_product >= product),
                    (row, product),
                );
                nearest.truncate(count);
                min_product = nearest.get(count - 1).map_or(0.0, |&(_, furthest)| furthest);
            }
        }
        nearest
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn find_nearest_breaks_ties_by_index_and_skips_disjoint_rows() {
        let rows = ndarray::array![[1., 0.], [0., 5.], [1., 1.], [3., 0.], [1., 2.]];
        let neighbours = NeighbourIndex::new(&SparseMatrix::from_dense(rows.view()));
        assert_eq!(neighbours.find_nearest(&[(0, 2.0)], 2), [(3, 6.0), (0, 2.0)]);
        assert_eq!(neighbours.find_nearest(&[(1, 1.0)], 9), [(1, 5.0), (4, 2.0), (2, 1.0)]);
    }
}
