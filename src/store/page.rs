//! One keyset page of the rows that meet some conditions.

use jiff::Timestamp;
use rusqlite::params_from_iter;
use rusqlite::types::Value;
use serde::{Deserialize, Serialize};
use utoipa::IntoParams;

use super::Reader;
use super::reads::seconds;
use super::rows::{Row, select};
use crate::limits::PAGE_ITEMS;
use crate::{Code, Error, Result};

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    /// From 1 to 200. By default 200.
    #[param(minimum = 1, maximum = 200)]
    pub limit: Option<u32>,
    /// The `next` of the page before.
    pub cursor: Option<i64>,
    /// Start from the list's other end.
    pub reverse: Option<bool>,
}

impl Paging {
    /// The condition on `id` that the cursor stands for, and the direction of the sort.
    pub(super) fn way(self, usual: Order) -> (&'static str, &'static str) {
        let ascending = matches!(usual, Order::OldestFirst) != (self.reverse == Some(true));
        if ascending { ("id > ?", "ASC") } else { ("id < ?", "DESC") }
    }

    pub(super) fn checked_limit(self) -> Result<usize> {
        let limit = self.limit.map_or(PAGE_ITEMS, |it| it as usize);
        if !(1..=PAGE_ITEMS).contains(&limit) {
            let code = if limit == 0 { Code::Invalid } else { Code::TooLarge };
            let message = format!("A page holds 1 to {PAGE_ITEMS} items, not {limit}.");
            return Err(Error::new(code, message).next("Follow the page's `next` cursor for more."));
        }
        Ok(limit)
    }
}

pub struct Page<T> {
    pub items: Vec<T>,
    pub next: Option<i64>,
}

pub(super) enum Order {
    OldestFirst,
    NewestFirst,
}

/// Conditions that all have to hold. One whose value is `None` is left out.
#[derive(Default)]
pub(super) struct Query {
    pub conditions: String,
    pub values: Vec<Value>,
}

impl Query {
    pub fn when(mut self, applies: bool, condition: &str) -> Self {
        if applies {
            self.conditions += &format!("{condition} AND ");
        }
        self
    }

    /// The value stands for every `?` in the condition.
    pub fn value(mut self, condition: &str, value: Option<impl Into<Value>>) -> Self {
        let Some(value) = value else { return self };
        self.values.extend(std::iter::repeat_n(value.into(), condition.matches('?').count()));
        self.when(true, condition)
    }

    pub fn text(self, condition: &str, value: Option<impl ToString>) -> Self {
        self.value(condition, value.map(|it| it.to_string()))
    }

    /// SQLite's own times stop at milliseconds. Without its `Z`, a time's text sorts exactly.
    pub fn later(self, field: &str, time: Option<Timestamp>) -> Self {
        self.text(&format!("rtrim({field}, 'Z') > rtrim(?, 'Z')"), time)
    }

    pub fn standing(
        self,
        priority: Option<u32>,
        updated_after: Option<Timestamp>,
        blocked: Option<bool>,
    ) -> Self {
        self.value("priority = ?", priority)
            .value("updated > ? - 0.001", updated_after.map(seconds))
            .later("body ->> '$.standing.updated_at'", updated_after)
            .value("(health IN ('blocked', 'failed')) = ?", blocked)
    }

    pub fn page<T: Row>(self, reader: &Reader, order: Order, paging: Paging) -> Result<Page<T>> {
        let limit = paging.checked_limit()?;
        let (after, direction) = paging.way(order);
        let Self { conditions, mut values } = self.value(after, paging.cursor);
        values.push((limit as i64 + 1).into());
        let clause = format!("{conditions} TRUE ORDER BY id {direction} LIMIT ?");
        let mut items: Vec<T> = select(reader.0, &clause, params_from_iter(values))?;
        let more = items.len() > limit;
        items.truncate(limit);
        Ok(Page { next: items.last().filter(|_| more).map(Row::id), items })
    }
}
