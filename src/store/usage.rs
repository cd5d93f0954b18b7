//! What agent runs have used, added up.

use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::reads::seconds;
use super::{Page, Paging, Reader};
use crate::Result;
use crate::model::*;

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct UsageFilter {
    /// By default `day`.
    pub by: Option<UsageGroup>,
    /// The first day that counts, in the daemon's time zone.
    pub since: Option<Date>,
    /// The last day that counts.
    pub until: Option<Date>,
    /// Its runs, and those of its work chats and of the releases that hold it.
    pub requirement: Option<Key>,
    pub agent: Option<AgentName>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct UsageRow {
    /// The day, the agent, the run's id, or `requirement:KEY` or `release:KEY`.
    pub name: String,
    pub runs: u32,
    #[serde(flatten)]
    pub usage: Usage,
    /// From each run's start to its end, or to now.
    pub seconds: f64,
}

impl Reader<'_> {
    /// Days and runs come newest first, and the others by their tokens. Gives the total too.
    pub fn usage_by(
        &self,
        filter: &UsageFilter,
        paging: Paging,
        now: Timestamp,
    ) -> Result<(Page<UsageRow>, UsageRow)> {
        let most_first = "total(input_tokens + output_tokens) DESC, 1";
        let (name, order) = match filter.by.unwrap_or(UsageGroup::Day) {
            UsageGroup::Day => ("date(started, 'unixepoch', 'localtime')", "1 DESC"),
            UsageGroup::Run => ("id", "id DESC"),
            UsageGroup::Agent => ("agent", most_first),
            UsageGroup::Requirement => ("owner", most_first),
        };
        let (limit, offset) = (paging.checked_limit()?, paging.cursor.unwrap_or(0).max(0));
        let groups =
            format!("GROUP BY {name} ORDER BY {order} LIMIT {} OFFSET {offset}", limit + 1);
        let mut items = self.usage_rows(filter, name, &groups, now)?;
        let next = (items.len() > limit).then(|| offset + limit as i64);
        items.truncate(limit);
        let total = self.usage_rows(filter, "'total'", "", now)?.remove(0);
        Ok((Page { items, next }, total))
    }

    /// What counts against a requirement's budget.
    pub(super) fn usage_with(&self, key: &Key) -> Result<Usage> {
        let filter = UsageFilter { requirement: Some(key.clone()), ..UsageFilter::default() };
        Ok(self.usage_rows(&filter, "'total'", "", Timestamp::now())?.remove(0).usage)
    }

    fn usage_rows(
        &self,
        filter: &UsageFilter,
        name: &str,
        groups: &str,
        now: Timestamp,
    ) -> Result<Vec<UsageRow>> {
        let requirement =
            filter.requirement.as_ref().map(|key| self.requirement(key)).transpose()?;
        let owned = match requirement {
            Some(_) => {
                "owner IN (SELECT 'requirement:' || key FROM requirements WHERE id = ?5
                UNION SELECT 'chat:' || key FROM chats
                WHERE body ->> 'requirement' = (SELECT key FROM requirements WHERE id = ?5)
                UNION SELECT 'release:' || key FROM release_members JOIN releases ON id = release
                WHERE requirement = ?5)"
            }
            None => "?5 IS NULL",
        };
        let sql = format!(
            "SELECT CAST({name} AS TEXT), count(*), total(input_tokens), total(output_tokens),
                    sum(cost), total(coalesce(finished, ?1) - started)
             FROM runs WHERE started >= coalesce(unixepoch(?2, 'utc'), 0)
               AND started < coalesce(unixepoch(?3, '+1 day', 'utc'), 1e18)
               AND coalesce(agent = ?4, TRUE) AND {owned} {groups}"
        );
        let [since, until] = [filter.since, filter.until].map(|day| day.map(|it| it.to_string()));
        let agent = filter.agent.as_ref().map(AgentName::as_str);
        let values = (seconds(now), since, until, agent, requirement.map(|it| it.id.0));
        let mut statement = self.0.prepare_cached(&sql)?;
        let rows = statement.query_and_then(values, |row| {
            let tokens = |column| row.get::<_, f64>(column).map(|it| it as u64);
            let usage = Usage {
                input_tokens: tokens(2)?,
                output_tokens: tokens(3)?,
                cost_usd: row.get(4)?,
            };
            let seconds = (row.get::<_, f64>(5)?.max(0.0) * 1000.0).round() / 1000.0;
            Ok(UsageRow { name: row.get(0)?, runs: row.get(1)?, usage, seconds })
        })?;
        rows.collect()
    }
}
