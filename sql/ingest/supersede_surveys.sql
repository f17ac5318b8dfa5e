update raw.surveys
set
    section = verdicts.section,
    superseded = verdicts.superseded,
    superseded_by = verdicts.superseded_by
from verdicts
where surveys.file_id = verdicts.file_id and surveys.survey_number = verdicts.survey_number;
