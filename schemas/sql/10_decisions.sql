-- What people have decided, with undone decisions left out. The `derived` schema is not for users.
-- This file runs again whenever the decisions change: as tables, its results spare every query a long plan.
CREATE SCHEMA IF NOT EXISTS derived;

CREATE OR REPLACE TABLE derived.undone AS
SELECT value::BIGINT AS commit_number FROM stored.decisions WHERE effect = 'undo';

CREATE VIEW IF NOT EXISTS derived.effects AS
FROM stored.decisions ANTI JOIN derived.undone USING (commit_number);

-- Each animal's key, the key it has been merged into, and the name that one goes by now.
CREATE OR REPLACE TABLE derived.animals AS
WITH RECURSIVE
    merges AS (SELECT animal, value AS target FROM derived.effects WHERE effect = 'merge'),
    names AS (
        SELECT animal AS root, arg_max(value, commit_number) AS name FROM derived.effects WHERE effect = 'name' GROUP BY 1
    ),
    keys AS (SELECT animal FROM derived.effects WHERE animal IS NOT NULL UNION SELECT target FROM merges),
    trees (animal, root) AS (
        SELECT animal, animal FROM keys ANTI JOIN merges USING (animal)
        UNION ALL
        SELECT merges.animal, trees.root FROM merges JOIN trees ON merges.target = trees.animal
    )
SELECT animal, root, coalesce(name, root) AS individual FROM trees LEFT JOIN names USING (root);

-- The latest word on each sighting that has any.
CREATE OR REPLACE TABLE derived.verdicts AS
SELECT
    sighting_id,
    arg_max_null(individual, commit_number) FILTER (effect = 'identity') AS individual,
    max(commit_number) FILTER (effect = 'identity') AS decided_in,
    list(individual) FILTER (effect = 'exclusion') AS excluded,
    arg_max(value, commit_number) FILTER (effect = 'standing') AS standing,
    coalesce(bool_or(effect = 'example'), false) AS example,
    arg_max(value, commit_number) FILTER (effect = 'side') AS side,
    arg_max({'x': x, 'y': y, 'w': w, 'h': h}, commit_number) FILTER (effect = 'box') AS box
FROM derived.effects LEFT JOIN derived.animals USING (animal)
WHERE sighting_id IS NOT NULL
GROUP BY sighting_id;

-- Rankings name references, not individuals, so they follow every rename, merge, split and undo.
CREATE OR REPLACE TABLE derived.confirmed AS
SELECT sighting_id AS reference_id, individual, decided_in FROM derived.verdicts WHERE individual IS NOT NULL;

CREATE OR REPLACE TABLE derived.known AS
SELECT individual, min(decided_in) AS known_since FROM derived.confirmed GROUP BY individual;

-- Sightings that may have served as references for another animal than they do now, if for any.
CREATE OR REPLACE TABLE derived.moved AS
SELECT sighting_id AS reference_id
FROM stored.decisions
WHERE effect = 'identity'
GROUP BY 1
HAVING count(*) > 1
    OR bool_or(commit_number IN (FROM derived.undone))
    OR bool_or(animal IN (SELECT animal FROM derived.animals WHERE animal <> root));

CREATE VIEW IF NOT EXISTS decisions AS
SELECT
    commit_number AS decision_id,
    any_value(action) AS action,
    any_value(made_by) AS made_by,
    any_value(made_at) AS made_at,
    if(min(animal) = max(animal), min(animal), NULL) AS individual,
    min(value) AS value,
    coalesce(list(DISTINCT sighting_id ORDER BY sighting_id) FILTER (sighting_id IS NOT NULL), []) AS sighting_ids,
    commit_number IN (FROM derived.undone) AS undone
FROM stored.decisions
GROUP BY commit_number;
COMMENT ON VIEW decisions IS 'One row per decision that a person made, enrolments included';
