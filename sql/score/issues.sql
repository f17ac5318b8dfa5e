-- What a user can do to make the classifier, or its scores, more trustworthy.
select
    'untested_idler_class' as kind,
    'note' as severity,
    'The class "' || class_name || '" has too few labelled recordings to hold any out, '
    || 'so the classifier''s scores say nothing about it.' as message,
    'Label recordings of it from another roller or at another speed.' as action
from idler_model_classes
where not is_tested
union all
select
    'no_healthy_labels' as kind,
    'warning' as severity,
    'No recording is labelled healthy, so the classifier names a fault for sound idlers too.'
        as message,
    'Label some healthy recordings. Until then, go by the state.' as action
from idler_model_classes
having count(*) > 0 and not bool_or(failure_mode = 'healthy')
