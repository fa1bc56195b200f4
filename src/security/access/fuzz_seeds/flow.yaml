version: 1
rules:
- {deny: [insert, drop], users: &both [ann, bob], databases: '*', tables: ['a*b', $user]}
- {allow: all, users: *both, paths: ['file:///home/$user/', 'hdfs://name:8020/a']}
- mask_with: >
    concat(substr(`card`, 1, 2), '\'', user()) -- why
  everyone: true
  databases: d
  tables: t
  columns: card
