//! Anki's review log as reviews that ours can take in.

use super::{Remark, fate::Fate};
use crate::{
    anki::collection::{CardRow, Collection, Phase, ReviewRow},
    flash::{
        progress::{ForeignReview, Grade, Interval},
        time::{Calendar, Time},
    },
    store::run_of,
    study::History,
};

const MOST_DAYS: u32 = 36_500;

/// Which of our cards one of Anki's is.
pub struct Claim {
    /// Where its note is among the notes, and it among that note's cards.
    source: (usize, usize),
    is_new: bool,
    note: String,
    number: u16,
}

pub fn claims(source: &Collection, fates: &[Fate]) -> Vec<Claim> {
    let mut claims = Vec::with_capacity(source.cards.len());
    for (at, (note, fate)) in source.notes.iter().zip(fates).enumerate() {
        let (owners, is_new) = (fate.owners(), matches!(fate, Fate::New(_)));
        claims.extend(source.cards_of(note).iter().enumerate().filter_map(|(index, card)| {
            let number = card.ordinal.checked_add(1)?;
            let &(id, part) =
                owners.iter().find(|(_, part)| part.is_none_or(|it| number == u16::from(it)))?;
            let number = if part.is_some() { 1 } else { number };
            Some(Claim { source: (at, index), is_new, note: id.to_owned(), number })
        }));
    }
    claims
}

/// Of the cards that have a review or are suspended.
pub fn of_cards(
    source: Collection,
    log: &[ReviewRow],
    claims: Vec<Claim>,
    calendar: Calendar,
    remarks: &mut Vec<Remark>,
) -> Vec<History> {
    let mut remarked = None;
    let history = |Claim { source: (at, index), is_new, note, number }| {
        let card = &source.cards_of(&source.notes[at])[index];
        let log = run_of(log, card.id, |row| row.card);
        if is_new && card.phase != Phase::New && log.is_empty() && remarked.replace(at) != Some(at)
        {
            let cause = "it has a schedule but no review log, so it starts as new";
            remarks.push(Remark::about(&source.notes[at], false, false, cause));
        }
        let (reviews, suspended) = (reviews(&source, log, card, calendar), card.suspended);
        (suspended || !reviews.is_empty()).then_some(History { note, number, reviews, suspended })
    };
    claims.into_iter().filter_map(history).collect()
}

/// The answers in a card's log that still count, oldest first.
fn reviews(
    source: &Collection,
    log: &[ReviewRow],
    card: &CardRow,
    calendar: Calendar,
) -> Vec<ForeignReview> {
    let is_reset = |row: &ReviewRow| row.kind == ReviewRow::MANUAL && row.factor == 0;
    let is_preview = |row: &ReviewRow| row.kind == ReviewRow::FILTERED && row.factor == 0;
    let since_reset = log.rsplit(is_reset).next().filter(|_| card.phase != Phase::New);
    let counted = since_reset.unwrap_or_default().iter().filter(|row| !is_preview(row));
    let mut reviews: Vec<_> = counted.filter_map(review).collect();
    // The learner or an add-on may have moved the card since its last answer.
    if let (Some(last), Some(created), Phase::Review) =
        (reviews.last_mut(), source.created, card.phase)
    {
        let days = card.due.saturating_sub(calendar.moment(last.time).day.since(created).into());
        last.interval = Some(Interval::Days(clamped(days).min(MOST_DAYS)));
    }
    reviews
}

fn review(row: &ReviewRow) -> Option<ForeignReview> {
    let time = Some(Time(row.true_time())).filter(|&time| Time::from(time.utc()) == time)?;
    let interval = match row.interval {
        0 => None,
        days @ 1.. => Some(Interval::Days(clamped(days).min(MOST_DAYS))),
        seconds => Some(Interval::Seconds(clamped(seconds.saturating_neg()))),
    };
    Some(ForeignReview {
        time,
        grade: Grade::numbered(row.grade)?,
        millis: clamped(row.millis),
        interval,
    })
}

fn clamped(number: i64) -> u32 {
    number.clamp(0, u32::MAX.into()) as u32
}
