//! The optimal one-to-one alignment of key and response chains for CEAF, and of mentions for inexact matching.
//!
//! This is Jonker and Volgenant's shortest augmenting path method, restricted to the overlapping pairs. A dense solver
//! needs a cell for every pair, and a poor response to a long text joins tens of thousands of chains into one connected
//! component.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::overlap::{KEY, OverlapCell, OverlapTable, RESPONSE};

/// Similarities are multiplied by this factor and rounded to integer costs, so that ties are exact.
const COST_SCALE: f64 = (1u64 << 32) as f64;

#[derive(Clone, Copy)]
pub(super) struct AssignmentEdge {
    pub row: usize,
    pub column: usize,
    similarity: f64,
}

impl AssignmentEdge {
    fn compute_cost(self) -> i64 {
        -(self.similarity * COST_SCALE).round() as i64
    }
}

#[derive(Clone, Copy, Default)]
struct ColumnState {
    potential: i64,
    matched_edge: Option<AssignmentEdge>,
    /// The length and last edge of the shortest path to this column in the current search.
    shortest_path: Option<(i64, AssignmentEdge)>,
}

/// Returns the maximum total `similarity` over all one-to-one alignments of the chains in `overlap`.
pub(super) fn compute_max_total_similarity(overlap: &OverlapTable, similarity: impl Fn(&OverlapCell) -> f64) -> f64 {
    let rows = overlap.cells.chunk_by(|lhs, rhs| lhs.chains[KEY] == rhs.chains[KEY]);
    let candidates = rows.map(|cells| cells.iter().map(|cell| (cell.chains[RESPONSE], similarity(cell))).collect());
    let assignment = find_best_assignment(candidates.collect(), overlap.sizes[RESPONSE].len());
    assignment.iter().fold(0.0, |total, edge| total + edge.similarity)
}

/// Returns the assignment with the greatest total similarity. `candidates` lists, for each row, the columns that it may
/// take, each with its similarity.
pub(super) fn find_best_assignment(candidates: Vec<Vec<(usize, f64)>>, column_count: usize) -> Vec<AssignmentEdge> {
    let build_edges = |(row, columns): (usize, Vec<(usize, f64)>)| {
        // Each row has a dummy column, which allows it to remain unassigned.
        let columns = columns.into_iter().chain([(column_count + row, 0.0)]);
        columns.map(|(column, similarity)| AssignmentEdge { row, column, similarity }).collect()
    };
    let rows: Vec<Vec<AssignmentEdge>> = candidates.into_iter().enumerate().map(build_edges).collect();
    let mut columns = vec![ColumnState::default(); column_count + rows.len()];
    let mut assigned_columns = vec![None; rows.len()];
    for row in 0..rows.len() {
        let (free_column, visited) = find_augmenting_path(&rows, row, &mut columns);
        let length = columns[free_column].shortest_path.map_or(0, |(length, _)| length);
        let mut next = Some(free_column);
        while let Some((_, edge)) = next.and_then(|column| columns[column].shortest_path) {
            columns[edge.column].matched_edge = Some(edge);
            next = assigned_columns[edge.row].replace(edge.column);
        }
        for column in visited {
            if let Some((distance, _)) = columns[column].shortest_path.take() {
                columns[column].potential += (distance - length).min(0);
            }
        }
    }
    columns[..column_count].iter().filter_map(|column| column.matched_edge).collect()
}

/// Runs Dijkstra's algorithm from row `root` along alternating paths. Returns the nearest unassigned column and all
/// visited columns.
fn find_augmenting_path(rows: &[Vec<AssignmentEdge>], root: usize, columns: &mut [ColumnState]) -> (usize, Vec<usize>) {
    let (mut queue, mut visited) = (BinaryHeap::new(), Vec::new());
    let (mut row, mut offset) = (root, 0);
    loop {
        for &edge in &rows[row] {
            let column = &mut columns[edge.column];
            let distance = offset + edge.compute_cost() - column.potential;
            if column.shortest_path.is_none_or(|(shortest, _)| distance < shortest) {
                column.shortest_path = Some((distance, edge));
                visited.push(edge.column);
                // Ties prefer an unassigned column, then the earliest visited one. Both shorten the search.
                queue.push(Reverse((distance, column.matched_edge.is_some(), visited.len() - 1)));
            }
        }
        let (distance, nearest) = std::iter::from_fn(|| queue.pop())
            .map(|Reverse((distance, _, visit_index))| (distance, visited[visit_index]))
            .find(|&(distance, column)| columns[column].shortest_path.is_some_and(|(shortest, _)| shortest == distance))
            .expect("the root's own column is free");
        let Some(matched_edge) = columns[nearest].matched_edge else { return (nearest, visited) };
        (row, offset) = (matched_edge.row, distance - matched_edge.compute_cost() + columns[nearest].potential);
    }
}
