"""What a record's `verdict` is worth: `standing` says whether it still holds, and `finishing` what that allows."""
