-- One row: the input in the inbox that the results leave out.
select
    count(*) filter (status = 'refused') as n_refused,
    count(*) filter (status = 'waiting') as n_waiting,
    sum(rows_rejected) filter (status = 'loaded') as n_rejected
from ingested_files
where in_inbox
