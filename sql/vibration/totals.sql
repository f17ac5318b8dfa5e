select
    (select count(*) from raw.recordings) as n_recordings,
    coalesce(sum(if(status = 'refused', 1, rows_rejected)), 0)::bigint as n_problems
from raw.vibration_files
where in_inbox
