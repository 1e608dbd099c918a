throw new Error('a broken worker file');
