//! Records as Arrow columns, for the database and for export files alike.

use std::sync::Arc;

use arrow::{
    array::{
        Array, ArrayRef, AsArray, BooleanArray, Float64Array, ListBuilder, RecordBatch, StringArray, StringBuilder,
        TimestampMicrosecondArray,
    },
    compute::{CastOptions, cast_with_options},
    datatypes::{DataType, Float64Type, TimeUnit, TimestampMicrosecondType},
};
use chrono::DateTime;
use echo_tools::{Position, Role};

use crate::{Kind, Record, Table};

/// A name, its values, and whether they may be null.
pub(crate) type Column = (&'static str, ArrayRef, bool);

pub(crate) fn to_columns<'a>(records: &[&'a Record]) -> Vec<Column> {
    let texts = |field: fn(&'a Record) -> Option<&'a str>| -> ArrayRef {
        Arc::new(records.iter().copied().map(field).collect::<StringArray>())
    };
    let numbers = |field: fn(&'a Record) -> Option<f64>| -> ArrayRef {
        Arc::new(records.iter().copied().map(field).collect::<Float64Array>())
    };
    let times = TimestampMicrosecondArray::from_iter_values(records.iter().map(|row| row.time.timestamp_micros()));
    let private: BooleanArray = records.iter().map(|row| Some(row.private)).collect();
    let public: BooleanArray = records.iter().map(|row| Some(row.public)).collect();
    let roles: StringArray = records.iter().map(|row| row.role.map(|role| role.to_string())).collect();
    let data: StringArray = records.iter().map(|row| serde_json::to_string(row.data.as_ref()?).ok()).collect();
    let mut present = ListBuilder::new(StringBuilder::new());
    present.extend(records.iter().map(|row| Some(row.present.iter().map(Some))));
    vec![
        ("id", texts(|row| Some(&row.id)), false),
        ("table", texts(|row| Some(row.table.name())), false),
        ("text", texts(|row| Some(&row.text)), false),
        ("time", Arc::new(times.with_timezone("+00:00")), false),
        ("world", texts(|row| row.world.as_deref()), true),
        ("player", texts(|row| row.player.as_deref()), true),
        ("private", Arc::new(private), false),
        ("importance", numbers(|row| Some(row.importance)), false),
        ("x", numbers(|row| Some(row.position?.x)), true),
        ("y", numbers(|row| Some(row.position?.y)), true),
        ("z", numbers(|row| Some(row.position?.z)), true),
        ("present", Arc::new(present.finish()), false),
        ("kind", texts(|row| row.kind.map(Kind::name)), true),
        ("source", texts(|row| row.source.as_deref()), true),
        ("superseded_by", texts(|row| row.superseded_by.as_deref()), true),
        ("data", Arc::new(data), true),
        ("public", Arc::new(public), false),
        ("role", Arc::new(roles), true),
        ("request", texts(|row| row.request.as_deref()), true),
    ]
}

/// For columns as [`to_columns`] writes them. Only `text` must be there. An error comes with the index of its row.
pub(crate) fn from_batch(batch: &RecordBatch) -> Result<Vec<Record>, (usize, String)> {
    let column = |name: &str, wanted: &DataType| match batch.column_by_name(name) {
        Some(values) => cast_with_options(values, wanted, &CastOptions { safe: false, ..Default::default() })
            .map_err(|error| (0, format!("The column \"{name}\" does not hold {wanted}: {error}"))),
        None => Ok(arrow::array::new_null_array(wanted, batch.num_rows())),
    };
    let texts = |name| column(name, &DataType::Utf8).map(|values| values.as_string::<i32>().clone());
    let numbers = |name| column(name, &DataType::Float64).map(|values| values.as_primitive::<Float64Type>().clone());
    let (id, table, text, kind, data) = (texts("id")?, texts("table")?, texts("text")?, texts("kind")?, texts("data")?);
    let (world, player, source) = (texts("world")?, texts("player")?, texts("source")?);
    let (superseded_by, importance) = (texts("superseded_by")?, numbers("importance")?);
    let (x, y, z) = (numbers("x")?, numbers("y")?, numbers("z")?);
    let time = column("time", &DataType::Timestamp(TimeUnit::Microsecond, Some("+00:00".into())))?;
    let private = column("private", &DataType::Boolean)?;
    let public = column("public", &DataType::Boolean)?.as_boolean().clone();
    let role = texts("role")?;
    let request = texts("request")?;
    let present = column("present", &DataType::new_list(DataType::Utf8, true))?;
    let (time, private, present) =
        (time.as_primitive::<TimestampMicrosecondType>(), private.as_boolean(), present.as_list::<i32>());

    let record = |at: usize| -> Result<Record, String> {
        let label = |values: &StringArray| values.is_valid(at).then(|| values.value(at).to_owned());
        let number = |values: &Float64Array| values.is_valid(at).then(|| values.value(at));
        let table = if table.is_valid(at) { table.value(at).parse()? } else { Table::Facts };
        let mut record = Record::new(table, label(&text).ok_or("There is no \"text\". Every row needs one")?);
        record.id = label(&id).unwrap_or_default();
        if time.is_valid(at) {
            record.time = DateTime::from_timestamp_micros(time.value(at)).ok_or("The time is out of range")?;
        }
        (record.world, record.player) = (label(&world), label(&player));
        (record.source, record.superseded_by) = (label(&source), label(&superseded_by));
        record.private = private.is_valid(at) && private.value(at);
        record.public = public.is_valid(at) && public.value(at);
        record.request = label(&request);
        let role = label(&role).map(|role| serde_json::from_value::<Role>(role.into())).transpose();
        record.role = role.map_err(|_| "\"role\" is not guest, friend or owner")?;
        record.importance = number(&importance).unwrap_or(record.importance);
        record.position = number(&x).zip(number(&y)).zip(number(&z)).map(|((x, y), z)| Position { x, y, z });
        if present.is_valid(at) && present.value_length(at) > 0 {
            record.present = present.value(at).as_string::<i32>().iter().flatten().map(str::to_owned).collect();
        }
        record.kind = label(&kind).map(|kind| kind.parse()).transpose()?;
        let data = label(&data).map(|json| serde_json::from_str(&json)).transpose();
        record.data = data.map_err(|_| "\"data\" is not a JSON object")?;
        Ok(record)
    };
    (0..batch.num_rows()).map(|at| record(at).map_err(|problem| (at, problem))).collect()
}
