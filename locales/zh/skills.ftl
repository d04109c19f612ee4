# Skills.
act-replace-skill = 替换技能 { $name }
