//! The layouts of pandas' `DataFrame.to_json` that put a whole table in one object.

use serde_json::{Map, Value};

type JsonMap = Map<String, Value>;

/// Returns one object for each row if `value` has the orientation `columns` (the default), `index`, `split` or `table`,
/// and a column that `is_column` accepts. Otherwise returns `value` itself as the error.
pub(super) fn split_rows(value: Value, is_column: impl Fn(&str) -> bool) -> Result<Vec<Value>, Value> {
    let Value::Object(mut frame) = value else { return Err(value) };
    let has_column = |object: &JsonMap| object.keys().any(|key| is_column(key));
    let has_only_objects = !frame.is_empty() && frame.values().all(Value::is_object);
    let rows = if has_only_objects && has_column(&frame) {
        Some(attach_index(transpose(std::mem::take(&mut frame))))
    } else if has_only_objects && frame.values().filter_map(Value::as_object).all(has_column) {
        Some(attach_index(std::mem::take(&mut frame).into_iter().collect()))
    } else if has_column(&frame) {
        None
    } else if frame.contains_key("schema") {
        frame.get_mut("data").and_then(Value::as_array_mut).map(std::mem::take)
    } else {
        zip_columns_and_data(&frame)
    };
    rows.ok_or(Value::Object(frame))
}

/// Turns `{column: {index: cell}}` into `(index, {column: cell})`.
fn transpose(columns: JsonMap) -> Vec<(String, Value)> {
    let mut rows = JsonMap::new();
    for (column, cells) in columns {
        let Value::Object(cells) = cells else { continue };
        for (index, cell) in cells {
            rows.entry(index).or_insert_with(|| JsonMap::new().into())[&column] = cell;
        }
    }
    rows.into_iter().collect()
}

/// Reads `{"columns": [...], "index": [...], "data": [[...]]}`.
fn zip_columns_and_data(frame: &JsonMap) -> Option<Vec<Value>> {
    let get_name = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let columns: Vec<String> = frame.get("columns")?.as_array()?.iter().map(get_name).collect();
    let make_row = |(position, cells): (usize, &Value)| {
        let cells = cells.as_array()?;
        let row: JsonMap = columns.iter().cloned().zip(cells.iter().cloned()).collect();
        let index = frame.get("index").and_then(|index| index.get(position)).map_or(position.to_string(), get_name);
        // A repeated column name makes the row shorter.
        (row.len() == cells.len() && row.len() == columns.len()).then(|| (index, row.into()))
    };
    frame.get("data")?.as_array()?.iter().enumerate().map(make_row).collect::<Option<_>>().map(attach_index)
}

/// An index of names becomes the fallback id `_id`. An index of integers only numbers the rows.
fn attach_index(rows: Vec<(String, Value)>) -> Vec<Value> {
    let has_names = rows.iter().any(|(index, _)| index.parse::<i64>().is_err());
    let attach = |(index, mut row): (String, Value)| {
        if let Some(row) = row.as_object_mut().filter(|row| has_names && !row.contains_key("id")) {
            row.entry("_id").or_insert(index.into());
        }
        row
    };
    rows.into_iter().map(attach).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn split_text_rows(value: Value) -> Result<Vec<Value>, Value> {
        split_rows(value, |key| key == "text")
    }

    #[test]
    fn split_rows_with_each_orientation_returns_rows_in_file_order() {
        let expected = vec![json!({"text": "A", "label": null}), json!({"text": "B", "label": ["x"]})];
        for frame in [
            json!({"text": {"10": "A", "2": "B"}, "label": {"10": null, "2": ["x"]}}),
            json!({"10": expected[0], "2": expected[1]}),
            json!({"columns": ["text", "label"], "index": [10, 2], "data": [["A", null], ["B", ["x"]]]}),
            json!({"schema": {}, "data": expected}),
        ] {
            assert_eq!(split_text_rows(frame).as_ref(), Ok(&expected));
        }
    }

    #[test]
    fn split_rows_with_named_index_returns_ids() {
        assert_eq!(split_text_rows(json!({"text": {"a": "A"}})), Ok(vec![json!({"text": "A", "_id": "a"})]));
    }

    #[test]
    fn split_rows_with_one_document_returns_it_unchanged() {
        for document in [json!({"text": "A", "schema": {}, "data": [1]}), json!({"meta": {"a": 1}}), json!({})] {
            assert_eq!(split_text_rows(document.clone()), Err(document));
        }
    }
}
