-- One row: the input in the inbox that the results leave out, and the other findings.
select
    count(*) filter (status = 'refused') as n_refused,
    count(*) filter (status = 'waiting') as n_waiting,
    sum(rows_rejected) filter (status = 'loaded') as n_rejected,
    (
        select count(*) from data_issues
        where severity != 'note' and data_issues.kind not in ('refused_file', 'rejected_rows')
    ) as n_findings
from ingested_files
where in_inbox
