-- The listed signals that need no reading. One that failed on an earlier night gets another try.
with known as (
    select
        source_key,
        signal_id
    from raw.extracted
    union all
    select
        source_key,
        signal_id
    from raw.batch_rows
    where signal_id is not null
)

select
    listed.source_key,
    max(known.signal_id) as signal_id,
    bool_or(listed.failure_mode is not null) as is_labelled
from listed
inner join known on listed.source_key = known.source_key
group by listed.source_key
