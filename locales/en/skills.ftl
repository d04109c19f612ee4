# Skills.
act-replace-skill = replace the skill { $name }
