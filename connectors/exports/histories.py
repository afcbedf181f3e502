"""What both formats of capture history share: the survey's period, its effort, and the encounters that count."""

from collections import defaultdict
from datetime import datetime, time, timedelta

from wildprint.connectors.exports.draft import Draft
from wildprint.connectors.exports.flanks import possible_doubles
from wildprint.connectors.exports.options import Options
from wildprint.schemas.errors import WildprintError

Spell = tuple[datetime, datetime]  # in local time

_SPELLS = """
CREATE TEMP TABLE spells AS
SELECT station, greatest(started_at, $1::TIMESTAMP) AS opens, least(ended_at, $2::TIMESTAMP) AS closes
FROM derived.station_spells($2::TIMESTAMP) WHERE opens < closes
"""

_MISNAMED = """
SELECT idle.station, stray.station
FROM (SELECT station FROM deployments ANTI JOIN derived.clocks USING (station)) idle,
    (
        SELECT station FROM kept
        WHERE NOT at_a_station AND local_start IS NOT NULL AND encounter_id IN (
            SELECT encounter_id FROM seen JOIN stored.media m USING (media_id)
            WHERE m.run_id NOT IN (FROM derived.enrolment_runs)
        )
    ) stray
ORDER BY ALL LIMIT 1
"""


def period(options: Options) -> tuple[datetime | None, datetime | None]:
    """From the start of the first day until the end of the last, where those are given."""
    first, last, hour = options.first_day, options.last_day, time(options.occasion_start)
    opens = datetime.combine(first, hour) if first else None
    return opens, datetime.combine(last, hour) + timedelta(days=1) if last else None


def station_spells(draft: Draft) -> dict[str, list[Spell]]:
    """When each station had a camera out within the period, which SQL finds in `spells`. Drops what lies outside."""
    opens, closes = period(draft.options)
    _refuse_if_misnamed(draft)
    draft.drop_unplaced()
    draft.drop("encounters outside the days asked for", "local_start < ? OR local_start >= ?", opens, closes)
    draft.rows(_SPELLS, opens, closes)
    undated = "deployments WHERE started_at IS NULL" + ("" if closes else " OR ended_at IS NULL")
    draft.left_out(draft.count(undated), "effort of deployments with no start or end (--last-day ends the open ones)")
    spells = defaultdict(list)
    for station, start, end in draft.rows("FROM spells ORDER BY ALL"):
        spells[station].append((start, end))
    return dict(spells)


def _refuse_if_misnamed(draft: Draft) -> None:
    """A station with effort and no files, beside a camera with no station, would count as one where nothing passed."""
    for station, camera in draft.rows(_MISNAMED):
        raise WildprintError(
            f"the station {station} has no files, and no deployment names the camera {camera}; "
            "correct or add that camera with `wildprint deployments`"
        )


def keep_captures(draft: Draft) -> None:
    """Leaves in `kept` the encounters of animals that are surely distinct."""
    matched = draft.count("kept WHERE individual IS NULL AND status = 'matched'")
    unreviewed = draft.count("kept WHERE individual IS NULL")
    if unreviewed and not draft.options.allow_unreviewed:
        shortcut = f", count the {matched:,} matched by machine with --include-matched" if matched else ""
        raise WildprintError(
            f"leaving out unreviewed encounters ({unreviewed:,} of {draft.count('kept'):,}) would bias the estimate; "
            f"review them{shortcut}, or pass --allow-unreviewed"
        )
    draft.drop_unnamed()
    if doubles := possible_doubles(draft):
        what = "encounters of animals that may be the unlinked flank or trail of another"
        draft.drop(what, "individual IN (SELECT unnest(?))", doubles)
        names = ", ".join(doubles[:20]) + (f" and {len(doubles) - 20:,} more" if len(doubles) > 20 else "")
        draft.note(f"Not counted, since they share no flank with the rest: {names}.")
    draft.wrote(draft.count("(SELECT DISTINCT individual FROM kept)"), "individuals")
    draft.wrote(draft.count("kept"), "encounters")
