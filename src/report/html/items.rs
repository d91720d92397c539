//! The HTML section that lists the items with the largest gains and losses.

use super::escape_html;
use crate::report::item_deltas::ItemDelta;
use crate::report::number_format::{ScoreFormat, format_count};
use crate::report::{AntecedentLinks, Comparison, ItemLinks, Report};
use crate::stats::{Direction, Verdict};

/// The maximum number of comparisons whose items are listed.
const MAX_COMPARISON_COUNT: usize = 24;

pub(super) fn render_section(report: &Report) -> String {
    let mut rows: Vec<&Comparison> = report.comparisons.iter().filter(|row| row.effect.changed > 0).collect();
    if rows.is_empty() {
        return String::new();
    }
    rows.sort_by(|left, right| right.effect.delta.abs().total_cmp(&left.effect.delta.abs()));
    let mut html = "<h2>Items that moved most</h2>\n<p class=\"note\">The largest effects come first".to_owned();
    if rows.len() > MAX_COMPARISON_COUNT {
        html += &format!("; {MAX_COMPARISON_COUNT} of {} are shown, and items.csv has all", rows.len());
    }
    html += ".";
    if rows.iter().any(|row| !row.item_links.is_empty()) {
        html += " The arms differ in their links alone. Under each item stand the antecedents with most links in its \
                text, right or wrong, each with its first linked mention.";
    }
    html += "</p>\n";

    let (scale, varying_keys) = (ScoreFormat::from_report(report), report.list_varying_keys());
    let headings = if report.direction == Direction::Maximize { ["Gained", "Lost"] } else { ["Higher", "Lower"] };
    for (index, row) in rows.into_iter().take(MAX_COMPARISON_COUNT).enumerate() {
        let render_column = |(heading, item_deltas): (&str, Vec<ItemDelta>)| {
            let items: String = item_deltas.iter().map(|item_delta| render_item(report, row, item_delta)).collect();
            format!("<div><h3>{heading}</h3>\n{}</div>\n", if items.is_empty() { "<p>None.</p>" } else { &items })
        };
        html += &format!(
            "<details{}><summary>{}: <span class=\"{}\">{}</span>, {} of {} changed</summary>\n\
             <div class=\"sides\">\n{}</div></details>\n",
            if index == 0 { " open" } else { "" },
            report.render_row_name(row.into(), &varying_keys),
            report.get_css_class(row.effect.verdict),
            scale.format_delta(row.effect.delta),
            row.effect.changed,
            format_count(row.effect.n, "item"),
            headings.into_iter().zip(row.find_largest_deltas()).map(render_column).collect::<String>(),
        );
    }
    html
}

fn render_item(
    report: &Report,
    row: &Comparison,
    &ItemDelta { item_index: item, without, with }: &ItemDelta,
) -> String {
    let is_improvement = report.direction.is_improvement(with - without);
    let class = report.get_css_class(if is_improvement { Verdict::Helps } else { Verdict::Hurts });
    let (name, scale) = (escape_html(&row.with.items[item].id), ScoreFormat::from_report(report));
    let [change, without, with] =
        [scale.format_delta(with - without), scale.format_score(without), scale.format_score(with)];
    let head = format!("<p><strong>{name}</strong> <span class=\"{class}\">{change}</span> ({without} to {with})");
    let Some(ItemLinks { prompt, links, link_count: total, .. }) =
        row.item_links.iter().find(|item_links| item_links.item_index == item)
    else {
        return head + "</p>\n";
    };
    let prompt = prompt.as_ref().map_or(String::new(), |prompt| format!("<br><em>{}</em>", escape_html(prompt)));
    if links.is_empty() {
        return format!("{head}{prompt}<br>No link in its own text: links elsewhere moved it.</p>\n");
    }
    let render_link = |AntecedentLinks { antecedent, mention_count: mentions, example }: &AntecedentLinks| {
        let ([before, mention, after], antecedent) =
            (example.each_ref().map(|text| escape_html(text)), escape_html(antecedent));
        format!("<li><b>{antecedent}</b> ×{mentions}: {before}<mark>{mention}</mark>{after}</li>\n")
    };
    format!(
        "{head}, {}{prompt}</p>\n<ul>\n{}</ul>\n",
        format_count(*total, "link"),
        links.iter().map(render_link).collect::<String>()
    )
}
